#include "ui/panels/glance_strip.h"

#include <QAbstractButton>
#include <QPainter>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr int kStripHeight = 48;
constexpr int kStripMargin = 6;
constexpr int kFigurePadding = 9;
constexpr int kLeastForGist = 150;

QFont figureFont(const QWidget& widget, bool ofValue) {
    QFont font = widget.font();
    font.setPixelSize(ofValue ? 14 : 11);
    font.setWeight(ofValue ? QFont::DemiBold : QFont::Normal);
    return font;
}

} // namespace

/// A value above its note. Its text has both, for screen readers.
class FigureButton : public QAbstractButton {
public:
    FigureButton(const Preferences& preferences, QWidget* parent) : QAbstractButton(parent), preferences_(preferences) {
        setObjectName("figure");
        setCursor(Qt::PointingHandCursor);
        setFocusPolicy(Qt::TabFocus);
        setAttribute(Qt::WA_Hover);
    }

    /// Returns the width that it needs.
    int present(const Figure& figure, bool briefly) {
        value_ = plainLine(briefly && !figure.briefValue.empty() ? figure.briefValue : figure.value);
        note_ = plainLine(briefly && !figure.briefNote.empty() ? figure.briefNote : figure.note);
        severity_ = figure.severity;
        setText(plainLine(figure.value + "\u2002" + figure.note).replace('&', "&&"));
        setToolTip(figure.tip.empty() ? QString() : "<p>" + html(printable(figure.tip)) + "</p>");
        update();
        // In steps, so that a slider seldom moves its neighbours.
        const int valueWidth = (QFontMetrics(figureFont(*this, true)).horizontalAdvance(value_) / 8 + 1) * 8;
        const int noteWidth = QFontMetrics(figureFont(*this, false)).horizontalAdvance(note_) + 2;
        return std::max(valueWidth, noteWidth) + 2 * kFigurePadding;
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = preferences_.theme();
        QPainter painter(this);
        const bool isLit = underMouse() || hasFocus();
        if (isLit) {
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(hasFocus() ? QPen(theme.accent) : QPen(Qt::NoPen));
            painter.setBrush(theme.selected);
            painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
        }
        const auto draw = [&](const QString& text, bool isValue, const QColor& color) {
            const QRect line(kFigurePadding, isValue ? 3 : 21, width() - 2 * kFigurePadding, isValue ? 19 : 16);
            painter.setFont(figureFont(*this, isValue));
            painter.setPen(color);
            painter.drawText(line, Qt::AlignVCenter,
                             painter.fontMetrics().elidedText(text, Qt::ElideRight, line.width()));
        };
        draw(value_, true,
             severity_ == Severity::Error     ? theme.error
             : severity_ == Severity::Warning ? theme.warning
                                              : theme.text);
        draw(note_, false, isLit || severity_ != Severity::Note ? theme.accent : theme.muted);
    }

private:
    const Preferences& preferences_;
    QString value_;
    QString note_;
    Severity severity_ = Severity::Note;
};

GlanceStrip::GlanceStrip(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found,
                         const LiveTotals& totals, const Preferences& preferences, QWidget* parent)
    : QFrame(parent), preferences_(preferences) {
    setObjectName("glance");
    setAccessibleName("The model at a glance");
    setFixedHeight(kStripHeight);
    const auto refresh = [this, &shown, &sizes, &found, &totals] {
        if (shown.isLoaded()) present(figuresOf(shown, totals.get(), found.all(), sizes.hasExamples()));
    };
    connect(&shown, &ShownModel::documentChanged, this, refresh);
    connect(&totals, &LiveTotals::changed, this, refresh);
    connect(&found, &LiveFindings::changed, this, refresh);
}

void GlanceStrip::present(std::vector<Figure> figures) {
    if (figures == figures_) return;
    figures_ = std::move(figures);
    arrange();
}

FigureButton& GlanceStrip::buttonFor(Topic topic) {
    FigureButton*& button = buttons_[topic];
    if (button) return *button;
    button = new FigureButton(preferences_, this);
    connect(button, &QAbstractButton::clicked, this, [this, topic] { Q_EMIT chosen(topic); });
    QWidget* before = this;
    for (const auto& entry : buttons_) setTabOrder(std::exchange(before, entry.second), entry.second);
    return *button;
}

void GlanceStrip::resizeEvent(QResizeEvent* event) {
    QFrame::resizeEvent(event);
    arrange();
}

/// Where room is short, figures first take their brief forms, and then go, the least telling first.
void GlanceStrip::arrange() {
    std::map<Topic, int> widths;
    for (const Figure& figure : figures_) widths[figure.topic] = buttonFor(figure.topic).present(figure, false);
    const auto fits = [&] {
        int total = 2 * kStripMargin;
        for (const auto& [topic, needed] : widths)
            total += topic == Topic::Problems ? std::min(needed, kLeastForGist) : needed;
        return total <= width();
    };
    for (const Topic topic : {Topic::Memory, Topic::Axes, Topic::Parameters, Topic::Precision}) {
        const auto figure = std::ranges::find(figures_, topic, &Figure::topic);
        if (figure != figures_.end() && !fits()) widths[topic] = buttonFor(topic).present(*figure, true);
    }
    for (const Topic topic : {Topic::Memory, Topic::Axes, Topic::Precision, Topic::Parameters}) {
        if (!fits()) widths.erase(topic);
    }
    int left = kStripMargin;
    for (const auto& [topic, button] : buttons_) {
        const auto needed = widths.find(topic);
        button->setVisible(needed != widths.end());
        if (needed == widths.end()) continue;
        button->setGeometry(left, 4, std::min(needed->second, width() - kStripMargin - left), kStripHeight - 8);
        left += needed->second;
    }
}

} // namespace shapescope
