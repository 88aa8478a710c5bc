#include "ui/panels/memory_plan_panel.h"

#include <fmt/format.h>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "core/base/text.h"
#include "ui/canvas/context_menu.h"
#include "ui/canvas/tooltip.h"
#include "ui/panels/axis.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostArenas = 6;
constexpr QMarginsF kAroundArena(kLeftOfPlot, 28, 16, kBelowPlot);

} // namespace

MemoryPlanPanel::MemoryPlanPanel(const ShownModel& shown, const BoundSizes& sizes, const Selector& selector,
                                 const Look& look, Navigation& navigation, QWidget* parent)
    : QWidget(parent), shown_(shown), sizes_(sizes), selector_(selector), look_(look), navigation_(navigation) {
    setObjectName("memoryPlan");
    setAccessibleName("Memory plan");
    setFocusPolicy(Qt::StrongFocus);
    connect(&shown, &ShownModel::sceneChanged, this, &MemoryPlanPanel::readPlan);
    connect(&sizes, &BoundSizes::changed, this, &MemoryPlanPanel::readPlan);
    connect(&look, &Look::changed, this, qOverload<>(&QWidget::update));
}

void MemoryPlanPanel::showEvent(QShowEvent* event) {
    readPlan();
    QWidget::showEvent(event);
}

void MemoryPlanPanel::readPlan() {
    arenas_.clear();
    if (!isVisible() || !shown_.isLoaded()) return;
    const GraphId method = shown_.model().entryOf(shown_.graph());
    arenas_ = arenasAt(shown_.model(), sizes_.binding(), method);
    arenas_.resize(std::min(arenas_.size(), kMostArenas));
    steps_ = arenas_.empty() ? std::vector<NodeId>() : shown_.model().graphs[method].nodes;
    update();
}

QRectF MemoryPlanPanel::plotOf(std::size_t arena) const {
    const double each = width() / static_cast<double>(arenas_.size());
    return QRectF(each * static_cast<double>(arena), 0, each, height()).marginsRemoved(kAroundArena);
}

QRectF MemoryPlanPanel::rectOf(std::size_t arena, const PlannedTensor& tensor) const {
    const QRectF plot = plotOf(arena);
    const double step = plot.width() / static_cast<double>(std::max<std::size_t>(steps_.size(), 1));
    const double byte = plot.height() / static_cast<double>(arenas_[arena].bytes);
    const double tall = std::max(2.0, static_cast<double>(tensor.bytes) * byte);
    return {plot.left() + step * static_cast<double>(tensor.first),
            plot.bottom() - static_cast<double>(tensor.offset) * byte - tall,
            std::max(2.0, step * static_cast<double>(tensor.last - tensor.first + 1)), tall};
}

QRectF MemoryPlanPanel::rectOf(ValueId value) const {
    for (std::size_t i = 0; i < arenas_.size(); ++i) {
        const auto found = std::ranges::find(arenas_[i].tensors, value, &PlannedTensor::value);
        if (found != arenas_[i].tensors.end()) return rectOf(i, *found);
    }
    return {};
}

const PlannedTensor* MemoryPlanPanel::tensorAt(QPointF point) const {
    for (std::size_t i = 0; i < arenas_.size(); ++i) {
        for (const PlannedTensor& tensor : arenas_[i].tensors | std::views::reverse) {
            if (rectOf(i, tensor).adjusted(0, -1, 0, 1).contains(point)) return &tensor;
        }
    }
    return nullptr;
}

void MemoryPlanPanel::paintArena(QPainter& painter, std::size_t index) const {
    const Appearance appearance = look_.appearance();
    const Theme& theme = *appearance.theme;
    const Arena& arena = arenas_[index];
    const QRectF plot = plotOf(index);
    painter.fillRect(plot, theme.canvas);
    painter.setPen(theme.text);
    painter.drawText(QRectF(plot.left(), 0, plot.width(), plot.top()), Qt::AlignVCenter,
                     qt(fmt::format("{} by offset: {}, at most {} in use at once",
                                    arena.isEstimate ? "Estimated arena" : fmt::format("Arena {}", arena.id),
                                    humanBytes(arena.bytes), humanBytes(arena.mostInUse))));
    paintAxes(painter, theme, plot,
              {0.5, static_cast<double>(steps_.size()) + 0.5, ChartAxis::Unit::Whole, "instructions"},
              {0, static_cast<double>(arena.bytes), ChartAxis::Unit::Bytes});
    const auto selected = std::ranges::find(steps_, selector_.selection().node);
    const double step = plot.width() / static_cast<double>(std::max<std::size_t>(steps_.size(), 1));
    if (selected != steps_.end())
        painter.fillRect(QRectF(plot.left() + step * static_cast<double>(selected - steps_.begin()), plot.top(),
                                std::max(step, 2.0), plot.height()),
                         theme.selected);
    for (const PlannedTensor& tensor : arena.tensors) {
        const NodeId producer = shown_.model().values[tensor.value].producer;
        const QRectF rect = rectOf(index, tensor);
        painter.setPen(rect.height() > 3 && rect.width() > 3 ? QPen(theme.canvas) : QPen(Qt::NoPen));
        painter.setBrush(producer ? headerColor(shown_.scene(), appearance, producer) : theme.header(Family::Other));
        painter.drawRect(rect);
        const QString name = plainLine(shown_.model().values[tensor.value].label());
        painter.setPen(Qt::white);
        if (rect.height() > 13 && painter.fontMetrics().horizontalAdvance(name) < rect.width() - 2)
            painter.drawText(rect, Qt::AlignCenter, name);
    }
    painter.setBrush(Qt::NoBrush);
    painter.setPen(theme.border);
    painter.drawRect(plot);
}

void MemoryPlanPanel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(fontFor(Font::Small));
    if (arenas_.empty()) return painter.drawText(rect(), Qt::AlignCenter, "This method plans no memory.");
    for (std::size_t i = 0; i < arenas_.size(); ++i) paintArena(painter, i);
    painter.setPen(QPen(look_.theme().accent, 2));
    if (const QRectF selected = rectOf(selector_.selection().value); !selected.isEmpty())
        painter.drawRect(selected.adjusted(-2, -2, 2, 2));
}

void MemoryPlanPanel::mousePressEvent(QMouseEvent* event) {
    if (const PlannedTensor* tensor = tensorAt(event->position())) navigation_.reveal({.value = tensor->value});
}

void MemoryPlanPanel::contextMenuEvent(QContextMenuEvent* event) {
    if (const PlannedTensor* tensor = tensorAt(event->pos()))
        popUpMenu(*this, event->pos(), [&](QMenu& menu) { navigation_.fillMenu(menu, {{.value = tensor->value}}); });
}

void MemoryPlanPanel::keyPressEvent(QKeyEvent* event) {
    std::vector<ValueId> all;
    for (const Arena& arena : arenas_)
        std::ranges::transform(arena.tensors, std::back_inserter(all), &PlannedTensor::value);
    if ((event->key() != Qt::Key_Left && event->key() != Qt::Key_Right) || all.empty())
        return QWidget::keyPressEvent(event);
    const Int at = std::ranges::find(all, selector_.selection().value) - all.begin();
    const Int next = at == std::ssize(all)
                         ? 0
                         : std::clamp<Int>(at + (event->key() == Qt::Key_Left ? -1 : 1), 0, std::ssize(all) - 1);
    navigation_.reveal({.value = all[static_cast<std::size_t>(next)]});
}

bool MemoryPlanPanel::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const PlannedTensor* tensor = tensorAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       tensor ? tooltipFor(shown_, look_.appearance(), {.value = tensor->value}) + "at offset " +
                                    qt(withThousands(tensor->offset))
                              : QString(),
                       this);
    return true;
}

} // namespace shapescope
