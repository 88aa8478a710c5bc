#include "core/formats/flexible_axis.h"

#include <fmt/format.h>
#include <QRegularExpression>
#include <algorithm>

#include "core/base/error.h"

namespace shapescope {

std::string declareAxis(Model& model, std::string_view input, std::size_t axis, DeclaredSymbol range) {
    constexpr std::size_t kMostSymbols = 10'000;
    if (model.symbols.size() == kMostSymbols)
        throw Error("its inputs have more than 10,000 different dynamic dimensions");
    if (range.max && range.min > range.max) throw Error("an input has an empty range of sizes");
    static const QRegularExpression kName("^[A-Za-z][A-Za-z0-9_]{0,19}(?=$|:)");
    const std::string stem = kName.match(QString::fromUtf8(input.data(), std::ssize(input))).captured().toStdString();
    range.name = fmt::format("{}_dim{}", stem, axis);
    if (stem.empty() || std::ranges::count(model.symbols, range.name, &DeclaredSymbol::name) > 0)
        range.name = fmt::format("input{}_dim{}", model.symbols.size(), axis);
    model.symbols.push_back(std::move(range));
    return model.symbols.back().name;
}

} // namespace shapescope
