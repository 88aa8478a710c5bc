#include "core/compare/weight_values.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/weights/element_reader.h"

namespace shapescope {
namespace {

bool holdsElements(const Value& value) {
    return value.constant && (value.constant->place || value.constant->elements.index() != 0);
}

} // namespace

std::string valueDifference(const Value& first, const Value& second, const Progress& progress) {
    constexpr Int kRun = 1 << 18;
    if (!holdsElements(first) || !holdsElements(second))
        return holdsElements(first) == holdsElements(second) ? "" : "has values in only one of the files";
    if (first.constant->dtype == DType::String)
        return first.constant->elements == second.constant->elements ? "" : "has other values";
    try {
        ElementReader ours(first.constant);
        ElementReader theirs(second.constant);
        if (ours.count() != theirs.count()) return "has other values";
        Int differing = 0;
        double largest = 0;
        for (Int start = 0; start < ours.count(); start += kRun) {
            progress.throwIfCancelled();
            const Int count = std::min(kRun, ours.count() - start);
            if (ours.bytes(start, count) == theirs.bytes(start, count)) continue;
            const std::vector<double> before = ours.numbers(start, count);
            const std::vector<double> after = theirs.numbers(start, count);
            for (std::size_t i = 0; i < before.size(); ++i) {
                if (before[i] == after[i] || (std::isnan(before[i]) && std::isnan(after[i]))) continue;
                ++differing;
                largest = std::max(largest, std::abs(before[i] - after[i]));
            }
        }
        return differing == 0 ? ""
                              : fmt::format("has other values{}{} of {}, by up to {:.3g})", kValueFiguresMark,
                                            withThousands(differing), withThousands(ours.count()), largest);
    } catch (const Error& error) {
        return fmt::format("could not be compared by value: {}", error.what());
    }
}

} // namespace shapescope
