#include "core/thaw/patterns.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/weights/element_reader.h"

// Constant folding leaves zero states, copies of a class token, positions and grids as plain tensors. Each is the same
// along an axis, or rises by even steps. Only whole steps upwards are believed: a fraction, as in linspace, or a count
// downwards, may itself depend on the size. Learned numbers never pass.

namespace shapescope::thaw {
namespace {

std::optional<std::vector<double>> numbersOf(const TensorPtr& constant) {
    constexpr Int kMostElements = Int{1} << 24;
    if (constant->elementCount().value_or(kMaxInt) > kMostElements) return std::nullopt;
    if (const auto* reals = std::get_if<std::vector<double>>(&constant->elements)) return *reals;
    if (const auto* integers = std::get_if<std::vector<Int>>(&constant->elements))
        return std::vector<double>(integers->begin(), integers->end());
    try {
        ElementReader reader(constant);
        return reader.numbers(0, reader.count());
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// A part of the constant, with each merged axis taken apart again.
class PieceFitter {
public:
    PieceFitter(const Trace& trace, const std::vector<double>& numbers, Int start)
        : trace_(trace), numbers_(numbers), start_(start) {}

    /// From the last axis to the first.
    void addAxis(const Factors& factors, Int stride) {
        piece_.merged.insert(piece_.merged.begin(), thaw::productOf(factors));
        for (const Expr factor : factors | std::views::reverse) {
            piece_.shape.insert(piece_.shape.begin(), factor);
            strides_.insert(strides_.begin(), stride);
            stride *= trace_.of(factor);
        }
    }

    std::optional<Pattern::Piece> fit() {
        const std::vector<Int> firsts = positionsAlong([](Expr size) { return size.isConstant(); }, start_);
        for (const Int at : firsts) piece_.first.push_back(numberAt(at));
        for (std::size_t axis = 0; axis < piece_.shape.size(); ++axis) {
            if (piece_.shape[axis].isSymbolic() && !fitAxis(axis, firsts)) return std::nullopt;
        }
        return std::move(piece_);
    }

private:
    double numberAt(Int position) const { return numbers_[static_cast<std::size_t>(position)]; }

    template <typename Wanted>
    std::vector<Int> positionsAlong(Wanted isWanted, Int from) const {
        std::vector<Int> positions{from};
        for (std::size_t axis = 0; axis < piece_.shape.size(); ++axis) {
            if (!isWanted(piece_.shape[axis])) continue;
            std::vector<Int> more;
            for (const Int at : positions) {
                for (Int i = 0; i < trace_.of(piece_.shape[axis]); ++i) more.push_back(at + i * strides_[axis]);
            }
            positions = std::move(more);
        }
        return positions;
    }

    double stepAt(Int position, std::size_t axis) const {
        const double next = numberAt(position + strides_[axis]);
        return next == numberAt(position) ? 0 : next - numberAt(position); // infinities are level too
    }

    bool fitAxis(std::size_t axis, const std::vector<Int>& firsts) {
        const Int size = trace_.of(piece_.shape[axis]);
        if (size == 1) return trace_.hasBatch(piece_.shape[axis]);
        const Int span = size * strides_[axis];
        const std::vector<Int> offsets = positionsAlong([](Expr each) { return each.isSymbolic(); }, 0);
        std::vector<double> steps;
        for (const Int first : firsts) {
            const double step = stepAt(first, axis);
            if (!(step >= 0) || step != std::trunc(step) || (step > 0 && numberAt(first) < -step)) return false;
            const double number = std::abs(numberAt(first));
            const auto traced = static_cast<double>(size);
            if (step == 0 && size > 2 && (number == traced || std::abs(number * traced - 1) < 1e-5)) return false;
            for (const Int offset : offsets) {
                const bool isLast = offset % span / strides_[axis] == size - 1;
                if (!isLast && stepAt(first + offset, axis) != step) return false;
            }
            steps.push_back(step);
        }
        if (std::ranges::any_of(steps, [](double step) { return step != 0; }))
            piece_.steps.emplace_back(axis, std::move(steps));
        return true;
    }

    const Trace& trace_;
    const std::vector<double>& numbers_;
    Int start_;
    Pattern::Piece piece_;
    std::vector<Int> strides_;
};

Int strideOf(const std::vector<Int>& dims, std::size_t axis) {
    return shapescope::productOf(std::span(dims).subspan(axis + 1)).value_or(0);
}

} // namespace

std::optional<Pattern> patternIn(const Trace& trace, const TensorPtr& constant, const Growth& growth) {
    const std::optional<std::vector<double>> numbers = numbersOf(constant);
    const auto isJoin = [](const auto& entry) { return entry.second.size() > 1; };
    if (!numbers || numbers->empty() || std::ranges::count_if(growth, isJoin) > 1) return std::nullopt;
    const auto join = std::ranges::find_if(growth, isJoin);
    const auto& [joinedAxis, parts] = join == growth.end() ? *growth.begin() : *join;
    const std::vector<Int>& dims = constant->dims;
    Pattern pattern{.joinedAxis = joinedAxis};
    Int start = 0;
    for (const Factors& part : parts) {
        PieceFitter fitter(trace, *numbers, start * strideOf(dims, joinedAxis));
        for (std::size_t axis = dims.size(); axis-- > 0;) {
            const auto grown = growth.find(axis);
            const Factors own = grown == growth.end() ? Factors{dims[axis]} : grown->second.front();
            const Int traced = trace.of(thaw::productOf(axis == joinedAxis ? part : own));
            if (traced < 1 || traced + (axis == joinedAxis ? start : 0) > dims[axis]) return std::nullopt;
            fitter.addAxis(axis == joinedAxis ? part : own, strideOf(dims, axis));
        }
        std::optional<Pattern::Piece> piece = fitter.fit();
        if (!piece) return std::nullopt;
        pattern.pieces.push_back(std::move(*piece));
        start += trace.of(thaw::productOf(part));
    }
    return pattern;
}

std::optional<Triangle> triangleIn(const TensorPtr& constant, std::size_t axis) {
    const std::vector<Int>& dims = constant->dims;
    const Int side = dims[axis];
    if (dims.size() < 2 || axis + 2 < dims.size() || side < 3) return std::nullopt;
    if (dims.back() != side || dims[dims.size() - 2] != side) return std::nullopt;
    const std::optional<std::vector<double>> numbers = numbersOf(constant);
    if (!numbers || numbers->empty()) return std::nullopt;
    const Triangle triangle{dims.size() - 2, (*numbers)[0], (*numbers)[1]};
    for (Int at = 0; const double number : *numbers) {
        const bool isBelow = at % side <= at / side % side;
        if (number != (isBelow ? triangle.below : triangle.above)) return std::nullopt;
        ++at;
    }
    return triangle;
}

} // namespace shapescope::thaw
