#include "ui/render/weight_diagram.h"

#include <fmt/format.h>
#include <QFontMetricsF>
#include <QPainter>

#include "core/analysis/type_text.h"
#include "core/analysis/weight_tree.h"
#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/language/language_text.h"

namespace shapescope {
namespace {

constexpr double kDiagramWidth = 720;
constexpr double kDiagramMargin = 16;
constexpr double kStageWidth = 326;
constexpr double kStageHeader = 24;
constexpr double kStageHeight = 50;
constexpr double kStageGap = 18;
constexpr double kStageRadius = 6;
constexpr double kStageInset = 10;

struct Stage {
    Captioned words;
    Family family;
};

std::vector<Stage> stagesOf(const LanguageLayer& layer) {
    std::vector<Stage> stages;
    if (!layer.otherMixer.empty()) {
        std::string title = layer.otherMixer;
        title.front() = static_cast<char>(std::toupper(title.front()));
        stages.push_back({{title, "a state of a fixed size, and no cache"},
                          layer.otherMixer == "convolution" ? Family::Convolution : Family::Recurrent});
    }
    if (layer.attention) stages.push_back({attentionText(*layer.attention), Family::Attention});
    if (const Captioned feed = feedText(layer); !feed.title.empty()) stages.push_back({feed, Family::Matrix});
    return stages;
}

} // namespace

WeightDiagram::WeightDiagram(const Document& document, const Theme& theme)
    : theme_(theme), width_(kDiagramWidth), bottom_(kDiagramMargin) {
    const LanguageSummary* summary = document.language();
    const bool hasLayers = summary && !summary->kinds().empty();
    addParagraph(hasLayers ? summary->language().architecture : modelTitle(document.file()), Font::Title, theme.text);
    if (summary && !summary->language().adapter.empty())
        addParagraph("The tensors are only an adapter: " + summary->language().adapter + ".", Font::Body, theme.text);
    if (hasLayers) {
        addLayers(*summary);
    } else {
        addModules(document);
    }
    bottom_ += kDiagramMargin;
}

void WeightDiagram::addLabel(const QRectF& rect, std::string_view text, Font font, const QColor& color,
                             Qt::Alignment side) {
    const QString fitted = QFontMetricsF(fontFor(font)).elidedText(plainLine(text), Qt::ElideRight, rect.width());
    labels_.push_back({rect, fitted, font, color, static_cast<int>(side | Qt::AlignVCenter)});
}

void WeightDiagram::addParagraph(std::string_view text, Font font, const QColor& color) {
    constexpr std::size_t kLongestParagraph = 400;
    const QString words = plainLine(shortened(text, kLongestParagraph));
    QRectF rect(kDiagramMargin, bottom_, width_ - 2 * kDiagramMargin, 0);
    rect.setHeight(QFontMetricsF(fontFor(font)).boundingRect(rect, Qt::TextWordWrap, words).height() + 4);
    labels_.push_back({rect, words, font, color, Qt::TextWordWrap});
    bottom_ = rect.bottom();
}

void WeightDiagram::addCard(const QRectF& rect, std::string_view title, std::string_view details, Family family) {
    const QColor color = theme_.header(family);
    const QRectF head(rect.topLeft(), QSizeF(rect.width(), kStageHeader));
    boxes_.push_back({rect, theme_.card, mixed(theme_.border, color, 0.3), kStageRadius});
    boxes_.push_back({head, color, Qt::transparent, kStageRadius});
    boxes_.push_back({head.adjusted(0, kStageRadius, 0, 0), color});
    addLabel(head.adjusted(kStageInset, 0, -kStageInset, 0), title, Font::Title, Qt::white);
    addLabel(rect.adjusted(kStageInset, kStageHeader, -kStageInset, 0), details, Font::Small, theme_.text);
}

void WeightDiagram::addStage(std::string_view title, std::string_view details, Family family) {
    addCard({(width_ - kStageWidth) / 2, bottom_, kStageWidth, kStageHeight}, title, details, family);
    bottom_ += kStageHeight;
}

void WeightDiagram::addWire() {
    boxes_.push_back({{width_ / 2 - 0.5, bottom_, 1, kStageGap}, theme_.wire});
    bottom_ += kStageGap;
}

void WeightDiagram::addLayers(const LanguageSummary& summary) {
    const LanguageModel& language = summary.language();
    addParagraph(provenanceText(summary), Font::Body, theme_.muted);
    for (const std::string& doubt : summary.doubts()) addParagraph(doubt, Font::Body, theme_.warning);
    for (const std::string& remark : summary.check().remarks) addParagraph(remark, Font::Body, theme_.muted);
    bottom_ += kStageInset;
    const std::string tokens = language.vocabulary > 0 ? counted(language.vocabulary, "token") : "the tokens";
    addStage("Embedding", fmt::format("{}, {} wide", tokens, withThousands(language.width)), Family::Indexing);
    addWire();
    addStack(summary);
    if (!language.generates) return;
    addWire();
    addStage("Head", "a score for each of " + tokens + (language.tiesEmbedding == true ? " · tied" : ""),
             Family::Matrix);
}

/// A cell for each layer shows their order, and a column for each kind of layer shows what it holds.
void WeightDiagram::addStack(const LanguageSummary& summary) {
    constexpr std::size_t kMostKinds = 8;
    constexpr double kLine = 22;
    constexpr double kCellHeight = 12;
    const std::vector<LayerKind>& kinds = summary.kinds();
    const std::size_t frame = boxes_.size();
    const double top = bottom_;
    const QRectF inner(kDiagramMargin + kStageInset, top + 4, width_ - 2 * (kDiagramMargin + kStageInset), kLine);
    const Int count = std::ssize(summary.language().layers);
    boxes_.push_back({{}, theme_.openBlock(1), theme_.blockBorder, kStageRadius});
    addLabel(inner, counted(count, "layer"), Font::Title, theme_.text);
    if (kinds.size() > kMostKinds)
        addLabel(inner, fmt::format("the first {} of {} kinds", kMostKinds, kinds.size()), Font::Small, theme_.muted,
                 Qt::AlignRight);
    const double cell = inner.width() / static_cast<double>(count);
    double rowTop = inner.bottom() + kCellHeight + kStageInset;
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        const LayerKind& kind = kinds[index];
        const QColor color =
            index < kMostKinds ? mixed(theme_.symbol(SymbolId(index + 1)), theme_.card, 0.25) : theme_.border;
        for (const Int position : kind.positions)
            boxes_.push_back({{inner.left() + cell * static_cast<double>(position), inner.bottom(),
                               std::max(cell - 2, cell / 2), kCellHeight},
                              color,
                              Qt::transparent,
                              2});
        if (index >= kMostKinds) continue;
        const bool isAlone = index % 2 == 0 && index + 1 == kinds.size();
        const double left = isAlone          ? (width_ - kStageWidth) / 2
                            : index % 2 == 0 ? inner.left()
                                             : inner.right() - kStageWidth;
        if (index > 0 && index % 2 == 0) rowTop = bottom_;
        boxes_.push_back({{left, rowTop + 6, 10, 10}, color, Qt::transparent, 2});
        const QRectF caption(left + 16, rowTop, kStageWidth - 16, kLine);
        const std::string each = kind.parameters ? fmt::format(" · {}{} each", summary.isEstimated() ? "about " : "",
                                                               humanCount(*kind.parameters))
                                                 : "";
        addLabel(caption, fmt::format("{} × {}{}", kind.positions.size(), positionsText(kind.positions), each),
                 Font::Small, theme_.muted);
        double y = caption.bottom();
        for (const Stage& stage : stagesOf(kind.layer)) {
            if (y > caption.bottom())
                boxes_.push_back({{left + kStageWidth / 2 - 0.5, y - kStageInset, 1, kStageInset}, theme_.wire});
            addCard({left, y, kStageWidth, kStageHeight}, stage.words.title, stage.words.details, stage.family);
            y += kStageHeight + kStageInset;
        }
        bottom_ = std::max(bottom_, y);
    }
    boxes_[frame].rect = {kDiagramMargin, top, width_ - 2 * kDiagramMargin, bottom_ - top};
}

void WeightDiagram::addModules(const Document& document) {
    constexpr int kMostRows = 200;
    constexpr double kRowHeight = 20;
    constexpr double kIndent = 14;
    constexpr double kTypeAt = 320;
    constexpr double kBarAt = 540;
    constexpr double kBarWidth = 90;
    WeightTree tree(document.model(), document.inference());
    tree.foldRepeats(document.model());
    const WeightTree::Entry& root = tree.entries[WeightTree::kRoot];
    addParagraph(fmt::format("{} · {} parameters · {}", counted(root.tensors, "tensor"), humanCount(root.parameters),
                             humanBytes(root.bytes)),
                 Font::Body, theme_.muted);
    std::vector<std::pair<WeightTree::EntryId, int>> waiting;
    int rows = 0;
    const auto addChildren = [&](const WeightTree::Entry& entry, int depth) {
        const auto shown = entry.children | std::views::take(kMostRows);
        rows += static_cast<int>(shown.size());
        for (const WeightTree::EntryId child : shown | std::views::reverse) waiting.emplace_back(child, depth);
    };
    for (addChildren(root, 0); !waiting.empty(); bottom_ += kRowHeight) {
        const auto [id, depth] = waiting.back();
        waiting.pop_back();
        const WeightTree::Entry& entry = tree.entries[id];
        const double left = kDiagramMargin + kIndent * std::min(depth, 12);
        const double share = static_cast<double>(entry.bytes) / static_cast<double>(std::max<Int>(root.bytes, 1));
        const std::string type = entry.value ? plainText(TypeWriter({}).type(document.inference().types[entry.value]))
                                             : counted(entry.tensors, "tensor");
        addLabel({left, bottom_, kTypeAt - left - kStageInset, kRowHeight}, entry.name, Font::Body, theme_.text);
        addLabel({kTypeAt, bottom_, kBarAt - kTypeAt - kStageInset, kRowHeight}, type,
                 entry.value ? Font::Mono : Font::Small, theme_.muted);
        boxes_.push_back({{kBarAt, bottom_ + 6, std::max(1.0, kBarWidth * share), 8},
                          theme_.header(Family::Matrix),
                          Qt::transparent,
                          2});
        addLabel({kBarAt, bottom_, width_ - kDiagramMargin - kBarAt, kRowHeight}, humanBytes(entry.bytes), Font::Small,
                 theme_.text, Qt::AlignRight);
        if (!entry.isFold && rows + std::ssize(entry.children) <= kMostRows) addChildren(entry, depth + 1);
    }
    if (std::ssize(root.children) > kMostRows)
        addParagraph(fmt::format("… and {} more", withThousands(std::ssize(root.children) - kMostRows)), Font::Body,
                     theme_.muted);
}

void WeightDiagram::paint(QPainter& painter) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Box& box : boxes_) {
        painter.setPen(box.edge.alpha() == 0 ? QPen(Qt::NoPen) : QPen(box.edge));
        painter.setBrush(box.fill);
        painter.drawRoundedRect(box.rect, box.radius, box.radius);
    }
    for (const Label& label : labels_) {
        painter.setFont(fontFor(label.font));
        painter.setPen(label.color);
        painter.drawText(label.rect, label.flags, label.text);
    }
    painter.restore();
}

QString WeightDiagram::text() const {
    QStringList lines;
    for (const Label& label : labels_) lines += label.text;
    return lines.join('\n');
}

} // namespace shapescope
