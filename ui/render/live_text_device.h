#pragma once

#include <QPaintDevice>

#include "core/layout/cards.h"
#include "ui/render/theme.h"

namespace shapescope {

/// A surface that can write its numbers again for other sizes, and so is told what each of them stands for.
class LiveTextDevice : public QPaintDevice {
public:
    struct Share {
        std::string lead;   ///< the words before it
        std::string amount; ///< "41%"
        Member member;
    };

    /// In the monospaced font, within `room` from `left`, and centred on its height.
    virtual void drawSizes(const QPainter& painter, QPointF left, double room, bool alignRight, const StyledText& text,
                           const Theme& theme) = 0;
    virtual void drawShare(const QPainter& painter, QPointF right, const Share& share, Font font,
                           const QColor& color) = 0;
};

} // namespace shapescope
