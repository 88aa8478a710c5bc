#include "core/compare/weight_values.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/block_types.h"
#include "core/weights/element_reader.h"

namespace shapescope {
namespace {

bool holdsElements(const Value& value) {
    return value.constant && (value.constant->place || value.constant->elements.index() != 0);
}

/// Whether its elements are the numbers themselves, so that they can be held against those of another dtype.
bool storesRealNumbers(const Value& value) {
    return isFloat(value.constant->dtype) || blockTypeOf(value.constant->dtype) != nullptr;
}

class Discrepancy {
public:
    void add(double before, double after) {
        if (before == after || (std::isnan(before) && std::isnan(after))) return;
        ++differing_;
        if (std::isnan(before) || std::isnan(after)) {
            ++nans_;
        } else if (std::isinf(before) || std::isinf(after)) {
            ++infinities_;
        } else {
            largest_ = std::max(largest_, std::abs(before - after));
        }
    }

    /// Empty if there is none.
    std::string text(Int total) const {
        if (differing_ == 0) return {};
        std::string figures = fmt::format("{} of {}", withThousands(differing_), withThousands(total));
        if (differing_ > nans_ + infinities_) figures += fmt::format(", by up to {:.3g}", largest_);
        if (nans_ > 0) figures += fmt::format("; {} NaN in only one", withThousands(nans_));
        if (infinities_ > 0) figures += fmt::format("; {} infinite", withThousands(infinities_));
        // A group of changes keeps only what comes before the figures, and these two must not get lost.
        const std::string_view kinds = nans_ > 0 ? ", with NaN" : "";
        return fmt::format("has other values{}{}{}{})", kinds, infinities_ > 0 ? ", with infinity" : "",
                           kValueFiguresMark, figures);
    }

private:
    Int differing_ = 0;
    Int nans_ = 0;
    Int infinities_ = 0;
    double largest_ = 0;
};

} // namespace

bool isAboutNonFinite(std::string_view difference) {
    return difference.find("has other values, with ") != std::string_view::npos;
}

std::string valueDifference(const Value& first, const Value& second, const Progress& progress) {
    constexpr Int kRun = 1 << 18;
    if (!holdsElements(first) || !holdsElements(second))
        return holdsElements(first) == holdsElements(second) ? "" : "has values in only one of the files";
    const bool hasOneDType = first.constant->dtype == second.constant->dtype;
    const bool areIntegers = isInteger(first.constant->dtype) && isInteger(second.constant->dtype);
    if (!hasOneDType && !areIntegers && !(storesRealNumbers(first) && storesRealNumbers(second))) return {};
    if (first.constant->dtype == DType::String)
        return first.constant->elements == second.constant->elements ? "" : "has other values";
    try {
        ElementReader ours(first.constant);
        ElementReader theirs(second.constant);
        if (ours.count() != theirs.count()) return "has other values";
        Discrepancy discrepancy;
        for (Int start = 0; start < ours.count(); start += kRun) {
            progress.throwIfCancelled();
            const Int count = std::min(kRun, ours.count() - start);
            if (hasOneDType && ours.bytes(start, count) == theirs.bytes(start, count)) continue;
            const std::vector<double> before = ours.numbers(start, count);
            const std::vector<double> after = theirs.numbers(start, count);
            for (std::size_t i = 0; i < before.size(); ++i) discrepancy.add(before[i], after[i]);
        }
        return discrepancy.text(ours.count());
    } catch (const Error& error) {
        return fmt::format("could not be compared by value: {}", error.what());
    }
}

} // namespace shapescope
