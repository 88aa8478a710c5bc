#include "core/thaw/views.h"

#include <algorithm>

// A view keeps the order of the elements, so lay the operand's factors end to end and cut that row where the traced
// sizes of the target say. Two things leave a choice. A factor that is 1 in the trace takes no room, and may go to
// either side of a cut. And where a cut falls inside a symbolic factor, either half may be the one that grows.

namespace shapescope::thaw {
namespace {

constexpr std::size_t kMostReadings = 32;

class Cutter {
public:
    Cutter(const Trace& trace, std::vector<Int> traced) : trace_(trace), traced_(std::move(traced)) {}

    /// `rest` has the next factor last.
    void extend(Reading reading, Factors rest, Int room) {
        if (found_.size() == kMostReadings) return;
        const bool isLastAxis = reading.axes.size() == traced_.size();
        if (rest.empty() && isLastAxis && room == 1) return found_.push_back(std::move(reading));
        const Int size = rest.empty() ? 0 : trace_.of(rest.back());
        if (size == 1 || (size > 1 && room % size == 0)) place(reading, rest, room);
        if (room == 1 && !isLastAxis) {
            const Int next = traced_[reading.axes.size()];
            reading.axes.emplace_back();
            return extend(std::move(reading), std::move(rest), next);
        }
        if (room > 1 && size > 1 && room % size != 0) cutInside(std::move(reading), std::move(rest), room);
    }

    std::vector<Reading> take() { return std::move(found_); }

private:
    void place(Reading reading, Factors rest, Int room) {
        const Expr factor = rest.back();
        rest.pop_back();
        reading.axes.back().push_back(factor);
        extend(std::move(reading), std::move(rest), room / trace_.of(factor));
    }

    void cutInside(Reading reading, Factors rest, Int room) {
        const Expr factor = rest.back();
        const Int size = trace_.of(factor);
        rest.pop_back();
        if (trace_.hasBatch(factor)) return;
        if (size % room != 0) {
            if (rest.empty() || trace_.hasBatch(rest.back())) return;
            rest.back() = factor * rest.back();
            return extend(std::move(reading), std::move(rest), room);
        }
        reading.splits = reading.splits || factor.isSymbolic();
        const auto cutInto = [&](Expr outer, Expr inner) {
            Factors halves = rest;
            halves.insert(halves.end(), {inner, outer});
            place(reading, std::move(halves), room);
        };
        cutInto(floorDiv(factor, size / room), size / room);
        if (factor.isSymbolic()) cutInto(room, floorDiv(factor, room));
    }

    const Trace& trace_;
    std::vector<Int> traced_;
    std::vector<Reading> found_;
};

/// With neighbouring constants as one, and the next factor last.
Factors rowOf(const Factors& operand) {
    Factors row;
    for (const Expr factor : operand | std::views::reverse) {
        if (factor == 1) continue;
        if (factor.isConstant() && !row.empty() && row.back().isConstant()) {
            row.back() = row.back() * factor;
        } else {
            row.push_back(factor);
        }
    }
    return row;
}

std::optional<std::vector<Int>> tracedTarget(const Trace& trace, const Factors& operand, const Sizes& target) {
    Int left = trace.of(thaw::productOf(operand));
    std::vector<Int> traced;
    for (const Expr size : target) {
        traced.push_back(trace.of(size));
        if (size == -1) continue;
        if (traced.back() < 1 || left % traced.back() != 0) return std::nullopt;
        left /= traced.back();
    }
    if (left < 1 || std::ranges::count(traced, -1) > 1) return std::nullopt;
    std::ranges::replace(traced, Int{-1}, left);
    return traced;
}

/// Code mostly gives a batch an axis of its own, and else merges it with what follows, unless that is the features.
int oddness(const Trace& trace, const Reading& reading) {
    int total = 0;
    for (const Factors& axis : reading.axes) {
        const auto isUnit = [&](Expr factor) { return trace.of(factor) == 1; };
        if (axis.size() < 2 || std::ranges::none_of(axis, isUnit)) continue;
        total += !isUnit(axis.front()) ? 2 : &axis == &reading.axes.back() ? 3 : 1;
    }
    return total;
}

} // namespace

Sizes Reading::sizes() const {
    Sizes all;
    for (const Factors& axis : axes) all.push_back(thaw::productOf(axis));
    return all;
}

bool spells(const Trace& trace, const Sizes& target, const Reading& reading) {
    return std::ranges::equal(target, reading.sizes(),
                              [&](Expr written, Expr read) { return written == -1 || trace.agree(written, read); });
}

std::vector<Reading> readingsOf(const Trace& trace, const Factors& operand, const Sizes& target) {
    const std::optional<std::vector<Int>> traced = tracedTarget(trace, operand, target);
    if (!traced || traced->empty()) return {};
    Cutter cutter(trace, *traced);
    cutter.extend({std::vector<Factors>(1)}, rowOf(operand), traced->front());
    std::vector<Reading> readings = cutter.take();
    std::erase_if(readings, [&](const Reading& reading) {
        return !std::ranges::equal(target, reading.sizes(), [&](Expr written, Expr read) {
            if (written.isSymbolic()) return trace.agree(written, read);
            return written == -1 || read.isConstant() || trace.isFreed(read);
        });
    });
    std::ranges::stable_sort(readings, {}, [&](const Reading& reading) {
        return std::pair(oddness(trace, reading), !spells(trace, target, reading));
    });
    return readings;
}

} // namespace shapescope::thaw
