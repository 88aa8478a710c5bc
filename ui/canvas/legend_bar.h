#pragma once

#include <QWidget>

#include "ui/state/look.h"

namespace shapescope {

/// What the colours mean, in a row below the picture. It takes further rows if it is narrow.
class LegendBar : public QWidget {
    Q_OBJECT

public:
    LegendBar(const Look& look, QWidget* parent);

    /// Takes the entries for this scene and the present colours.
    void follow(const Scene& scene);
    /// 0 while it has nothing to say, or is switched off.
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<QRect> placesAt(int width) const;

    const Look& look_;
    Legend entries_;
    std::tuple<std::shared_ptr<const SceneSource>, const Theme*, ColorMode, MetricPtr> madeFor_;
};

} // namespace shapescope
