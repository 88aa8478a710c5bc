#include "ui/render/caption.h"

#include <fmt/format.h>
#include <QPainter>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr double kCaptionMargin = 12;
constexpr double kTitleScale = 1.6;
constexpr double kTitleHeight = 34;
constexpr double kSwatchRoom = 18;

std::string titleOf(const Scene& scene) {
    const std::string file = scene.source->document->file().filename().string();
    const Block& block = scene.outline().blocks[scene.root->block];
    return printable(shortened(scene.root->block == Outline::kRoot ? file : block.path, 70));
}

/// What it is, what it costs, and how to read it.
std::vector<std::string> subtitlesOf(const Scene& scene, const Binding& binding) {
    const BlockId id = scene.root->block;
    const Block& block = scene.outline().blocks[id];
    std::vector<std::string> facts;
    if (id != Outline::kRoot) {
        const std::string file = shortened(scene.source->document->file().filename().string(), 50);
        facts.push_back(fmt::format("{} in {}", shortened(scene.source->cardWriter().summary(id).title, 50), file));
    }
    facts.push_back(counted(block.nodeCount, "node"));
    if (block.parameters > 0) facts.push_back(humanCount(block.parameters) + " weights");
    const MaybeInt macs = measureBlocks(*scene.source, binding, *multiplyAddsMetric())[id];
    if (macs > 0) facts.push_back(humanMacs(*macs));
    if (const std::string sizes = sizesLine(binding, scene.source->names); !sizes.empty())
        facts.push_back("at " + sizes);
    const std::string shares = macs > 0 ? " A percentage is a share of the whole graph's cost." : "";
    return {printable(joined(facts, " · ")), "A line shows a tensor's dtype and shape." + shares};
}

} // namespace

std::string sizesLine(const Binding& binding, const SymbolNames& names) {
    constexpr std::size_t kMostSizes = 6;
    std::vector<std::string> sizes;
    for (const SymbolId id : names.ids()) {
        if (binding.inference().symbols[id].kind != Symbol::Kind::Free || !binding.value(id)) continue;
        sizes.push_back(fmt::format("{} = {}", shortened(names[id], 30), *binding.value(id)));
    }
    return printable(listed(sizes, kMostSizes));
}

Caption::Caption(const Scene& scene, const Appearance& appearance, bool isTitled)
    : theme_(appearance.theme), legendHeading_(legendHeading(appearance)), legend_(legendFor(scene, appearance)) {
    if (!isTitled) return;
    constexpr QSizeF kScreen(1400, 1000);
    constexpr double kLargestScale = 4;
    title_ = titleOf(scene);
    subtitles_ = subtitlesOf(scene, appearance.binding);
    if (legend_.empty()) legend_ = operatorLegend(scene, appearance);
    const Rect bounds = scene.bounds();
    scale_ = std::clamp(std::max(bounds.width / kScreen.width(), bounds.height / kScreen.height()), 1.0, kLargestScale);
    if (scene.root->block == Outline::kRoot) return;
    nameEnds(scene, false);
    nameEnds(scene, true);
}

/// A name stands where its line crosses the block's border. One that would touch its neighbour goes a row further out.
void Caption::nameEnds(const Scene& scene, bool areOutputs) {
    constexpr double kGap = 14;
    const Arrangement& arrangement = *scene.root->arrangement;
    const std::vector<Passage>& passages = scene.outline().blocks[scene.root->block].passages;
    std::vector<std::pair<double, ValueId>> crossings;
    for (std::size_t net = 0; net < passages.size(); ++net) {
        const Passage& passage = passages[net];
        if (areOutputs ? std::ranges::count(passage.to, Passage::kBorder) > 0 : passage.from == Passage::kBorder)
            crossings.emplace_back((areOutputs ? arrangement.exits : arrangement.entries)[net], passage.value);
    }
    std::ranges::sort(crossings);

    const Direction direction = scene.direction();
    std::vector<std::string> names;
    std::vector<Extent> sizes;
    double rowHeight = 0;
    for (const auto& [x, value] : crossings) {
        names.push_back(printable(shortened(scene.source->document->model().values[value].label(), 40)));
        const double width = textWidth()(names.back(), Font::Body) + 3 * metrics::kPadding;
        sizes.push_back(turned(Extent{width, metrics::kHeader}, direction));
        rowHeight = std::max(rowHeight, sizes.back().height + kGap);
    }
    std::vector<double> rowEnds;
    for (std::size_t i = 0; i < crossings.size(); ++i) {
        const double x = crossings[i].first;
        const double left = x - sizes[i].width / 2;
        const auto row = static_cast<std::size_t>(
            std::ranges::find_if(rowEnds, [&](double end) { return end + 4 <= left; }) - rowEnds.begin());
        rowEnds.resize(std::max(rowEnds.size(), row + 1));
        rowEnds[row] = left + sizes[i].width;
        const double away = kGap + rowHeight * static_cast<double>(row);
        const double border = areOutputs ? arrangement.size.height : 0;
        const double nearEdge = areOutputs ? border + away : border - away;
        const Rect pill{left, areOutputs ? nearEdge : nearEdge - sizes[i].height, sizes[i].width, sizes[i].height};
        const QLineF line(qt(turned(Point{x, border}, direction)), qt(turned(Point{x, nearEdge}, direction)));
        ends_.push_back({names[i], qt(turned(pill, direction)), line, areOutputs});
    }
}

QSizeF Caption::legendSize() const {
    if (legend_.empty()) return {0, 0};
    const TextWidth widthOf = textWidth();
    double widest = widthOf(legendHeading_, Font::Small);
    for (const auto& [name, color] : legend_)
        widest = std::max(widest, kSwatchRoom + widthOf(printable(name), Font::Small));
    return {widest + 2 * metrics::kPadding,
            metrics::kRow * static_cast<double>(legend_.size() + 1) + metrics::kPadding};
}

QRectF Caption::areaAround(const QRectF& graph) const {
    QRectF area = graph;
    for (const End& end : ends_) area |= end.pill;
    area += QMarginsF() + kCaptionMargin * scale_;
    if (!legend_.empty()) {
        area.setLeft(area.left() - (legendSize().width() + kCaptionMargin) * scale_);
        area.setHeight(std::max(area.height(), (legendSize().height() + 2 * kCaptionMargin) * scale_));
    }
    if (title_.empty()) return area;
    double widest = textWidth()(title_, Font::Title) * kTitleScale;
    for (const std::string& line : subtitles_) widest = std::max(widest, textWidth()(line, Font::Body));
    const double missing = std::max(0.0, (widest + 2 * kCaptionMargin) * scale_ - area.width());
    const double height = kCaptionMargin + kTitleHeight + metrics::kRow * static_cast<double>(subtitles_.size());
    return area + QMarginsF(missing / 2, height * scale_, missing / 2, 0);
}

QRectF Caption::asSlide(const QRectF& area) {
    const double unit = std::ceil(std::max(area.width() / 16, area.height() / 9));
    QRectF slide(0, 0, 16 * unit, 9 * unit);
    slide.moveCenter(area.center());
    return slide;
}

void Caption::paint(QPainter& painter, const QRectF& area, double zoom, bool asText) const {
    TextPainter text(asText);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.save();
    painter.scale(zoom, zoom);
    painter.translate(-area.topLeft());
    paintEnds(painter, text);
    painter.restore();
    // Without a title, the legend keeps its size in a picture that has to be scaled down.
    const double scale = title_.empty() ? 1 : zoom * scale_;
    painter.scale(scale, scale);
    paintTitle(painter, text);
    paintLegend(painter, text, {kCaptionMargin, area.height() * zoom / scale - kCaptionMargin});
    painter.restore();
}

void Caption::paintEnds(QPainter& painter, TextPainter& text) const {
    painter.setPen(QPen(theme_->wire, 1.3, Qt::SolidLine, Qt::FlatCap));
    for (const End& end : ends_) painter.drawLine(end.line);
    for (const End& end : ends_) {
        painter.setPen(theme_->muted);
        painter.setBrush(end.isOutput ? theme_->closedBlock : theme_->card);
        painter.drawRoundedRect(end.pill, end.pill.height() / 2, end.pill.height() / 2);
        const QPointF left = end.pill.center() - QPointF(text.width(end.name, Font::Body) / 2, 0);
        text.draw(painter, left, end.name, Font::Body, theme_->text);
    }
}

void Caption::paintTitle(QPainter& painter, TextPainter& text) const {
    painter.save();
    painter.translate(kCaptionMargin, kCaptionMargin + kTitleHeight / 2 - 3);
    painter.scale(kTitleScale, kTitleScale);
    text.draw(painter, {}, title_, Font::Title, theme_->text);
    painter.restore();
    QPointF left(kCaptionMargin, kCaptionMargin + kTitleHeight + metrics::kRow / 2 - 3);
    for (const std::string& line : subtitles_) {
        text.draw(painter, left, line, Font::Body, theme_->muted);
        left.ry() += metrics::kRow;
    }
}

void Caption::paintLegend(QPainter& painter, TextPainter& text, QPointF bottomLeft) const {
    if (legend_.empty()) return;
    const QRectF plate(bottomLeft - QPointF(0, legendSize().height()), legendSize());
    painter.setPen(theme_->border);
    painter.setBrush(theme_->card);
    painter.drawRoundedRect(plate, 6, 6);
    QPointF left = plate.topLeft() + QPointF(metrics::kPadding, (metrics::kPadding + metrics::kRow) / 2);
    text.draw(painter, left, legendHeading_, Font::Small, theme_->muted);
    for (const auto& [name, color] : legend_) {
        left.ry() += metrics::kRow;
        painter.setPen(Qt::NoPen);
        painter.setBrush(color);
        painter.drawRoundedRect(QRectF(left - QPointF(0, 6), QSizeF(12, 12)), 3, 3);
        text.draw(painter, left + QPointF(kSwatchRoom, 0), printable(name), Font::Small, theme_->text);
    }
}

} // namespace shapescope
