#pragma once

#include <QColor>

#include "core/analysis/type_text.h"
#include "core/infer/operator.h"

namespace shapescope {

enum class ColorMode : std::uint8_t { Operator, DType, Dynamism, Memory, Flops };

/// Every colour of the window and of exported pictures.
struct Theme {
    bool dark = false;
    QColor canvas;
    QColor panel;
    QColor field;
    QColor border;
    QColor text;
    QColor muted;
    QColor accent;
    QColor selected; ///< behind a selected row
    QColor wire;
    QColor card;
    QColor closedBlock;
    QColor blockBorder;
    QColor warning;
    QColor error;

    static const Theme& of(bool dark);

    QColor openBlock(int depth) const;
    QColor symbol(SymbolId id) const;
    QColor of(const Span& span) const;
    /// Fills for a node's header; white text is readable on all of them.
    QColor header(Family family) const;
    QColor header(DType dtype) const;
    QColor header(Dynamism dynamism) const;
    /// The pale form of such a fill, for plumbing.
    QColor quiet(const QColor& fill) const;
    /// From 0 for next to nothing to 4 for the most.
    QColor heat(std::size_t level) const;
};

/// The same in both themes.
inline QColor bookmarkColor() {
    return {0xd6336c};
}

QColor mixed(const QColor& from, const QColor& to, double share);

} // namespace shapescope
