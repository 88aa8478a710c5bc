#include "ui/panels/weights_page.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>

#include "core/language/language_summary.h"
#include "ui/render/weight_diagram.h"

namespace shapescope {
namespace {

/// It shrinks the diagram a little before it needs scrolling sideways.
class DiagramView : public QWidget {
public:
    DiagramView(const ShownModel& shown, const Preferences& preferences) : shown_(shown), preferences_(preferences) {
        setObjectName("architecture");
        setAccessibleName("Architecture");
        connect(&shown, &ShownModel::documentChanged, this, [this] { redraw(); });
        connect(&preferences, &Preferences::optionsChanged, this, [this] { redraw(); });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), preferences_.theme().canvas);
        if (!diagram_) return;
        const double zoom = std::min(1.0, width() / diagram_->size().width());
        painter.translate((width() - zoom * diagram_->size().width()) / 2, 0);
        painter.scale(zoom, zoom);
        diagram_->paint(painter);
    }

private:
    void redraw() {
        constexpr double kLeastZoom = 0.8;
        diagram_.reset();
        if (!shown_.isLoaded() || !shown_.document().language()) return;
        const QSizeF size = diagram_.emplace(shown_.document(), preferences_.theme()).size();
        setMinimumSize(qRound(size.width() * kLeastZoom), qRound(size.height()));
        setAccessibleDescription(diagram_->text());
        update();
    }

    const ShownModel& shown_;
    const Preferences& preferences_;
    std::optional<WeightDiagram> diagram_;
};

} // namespace

WeightsPage::WeightsPage(const ShownModel& shown, const Selector& selector, Navigation& navigation,
                         const Preferences& preferences) {
    auto* tabs = new QTabBar;
    tabs->setObjectName("weightsTabs");
    tabs->setAccessibleName("View of the model");
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    tabs->addTab("Architecture");
    tabs->addTab("Tensors");
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setWidget(new DiagramView(shown, preferences));
    auto* pages = new QStackedWidget;
    pages->addWidget(scroller);
    pages->addWidget(new WeightsPanel(shown, selector, navigation, nullptr));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(tabs);
    layout->addWidget(pages, 1);
    setFocusProxy(scroller);
    connect(tabs, &QTabBar::currentChanged, this, [this, pages](int index) {
        pages->setCurrentIndex(index);
        setFocusProxy(pages->currentWidget());
    });
    connect(&shown, &ShownModel::documentChanged, this, [&shown, tabs] {
        const LanguageSummary* language = shown.document().language();
        const bool hasLayers = language && !language->kinds().empty();
        tabs->setVisible(hasLayers && !shown.model().values.empty());
        if (tabs->isHidden()) tabs->setCurrentIndex(hasLayers ? 0 : 1);
    });
    connect(&selector, &Selector::selectionChanged, this, [&selector, tabs] {
        if (selector.selection().value) tabs->setCurrentIndex(1);
    });
}

} // namespace shapescope
