#pragma once

#include "core/thaw/workbench.h"

namespace shapescope::thaw {

/// The axes that were merged into one, outermost first. `batch*12` may be {batch, 12} or {12, batch}.
using Factors = std::vector<Expr>;

/// Remembers what each symbolic axis is made of, and which sizes the graph has had so far.
class Axes {
public:
    struct Sighting {
        Expr size;
        std::size_t fromEnd = 0; ///< the position of the axis
        bool isOfInput = false;
    };

    explicit Axes(Workbench& bench);

    Factors of(ValueId value, std::size_t axis) const;
    /// As that size was last put together.
    Factors of(Expr size) const;
    /// The factors of each part that was joined into the axis. There is one part if it is no join.
    std::vector<Factors> partsOf(const Factors& axis) const;
    /// The sizes with a freed symbol that are this number in the trace, the earliest first.
    std::vector<Sighting> sightingsOf(Int traced) const;

    void set(ValueId value, std::vector<Factors> axes);
    /// For a node that is no view: its results take the factors of the operands' axes that they carry on.
    void follow(NodeId id);

private:
    void noteJoin(NodeId id, ValueId result, std::size_t axis);
    void notice(ValueId value);

    Workbench& bench_;
    std::unordered_map<ValueId, std::vector<Factors>> byValue_;
    std::unordered_map<Expr, Factors> bySize_;
    std::unordered_map<Expr, std::vector<Factors>> joins_;
    std::map<Int, std::vector<Sighting>> sightings_;
};

Expr productOf(std::span<const Expr> factors);

} // namespace shapescope::thaw
