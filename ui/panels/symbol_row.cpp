#include "ui/panels/symbol_row.h"

#include <QAction>
#include <QGridLayout>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpressionValidator>
#include <QSlider>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/render/rich_text.h"

namespace shapescope {
namespace {

// The slider's first positions count in ones; after that each doubling takes the same way, so it hits every power of
// two and the round numbers in between.
constexpr Int kStepsPerDoubling = 8;

Int ladder(Int position) {
    return position < kStepsPerDoubling
               ? position
               : (kStepsPerDoubling + position % kStepsPerDoubling) << (position / kStepsPerDoubling - 1);
}

} // namespace

Int SymbolRow::valueAt(int position) const {
    return std::clamp(ladder(position), span_.min, span_.max);
}

int SymbolRow::positionOf(Int value) const {
    int position = 0;
    while (ladder(position) < std::clamp(value, span_.min, span_.max)) ++position;
    return position;
}

SymbolRow::SymbolRow(const ShownModel& shown, BoundSizes& sizes, Selector& selector, const Preferences& preferences,
                     SymbolId symbol, QGridLayout& grid, int row)
    : QObject(grid.parentWidget()),
      shown_(shown),
      sizes_(sizes),
      selector_(selector),
      preferences_(preferences),
      symbol_(symbol),
      name_(new QToolButton),
      slider_(new QSlider(Qt::Horizontal)),
      field_(new QLineEdit),
      range_(new QLabel) {
    constexpr Int kUsualTop = 8192;
    constexpr Int kHighestTop = Int{1} << 40;
    const Symbol& details = shown.inference().symbols[symbol];
    const std::string& name = shown.names()[symbol];
    // Somewhat past what the graph allows, so that the user can see where it breaks.
    const Int limit = details.range.max == kInfinity
                          ? std::max(kUsualTop, std::min(details.range.min, kHighestTop) * 16)
                          : std::min(details.range.max, kHighestTop) * 2;
    span_.min = std::clamp<Int>(details.declaredRange.min, 0, kHighestTop);
    span_.max = std::max(span_.min, std::min(limit, details.declaredRange.max));

    name_->setObjectName("symbol");
    name_->setText(qt(shortened(name, 14)));
    name_->setCheckable(true);
    name_->setFont(fontFor(Font::Mono));
    const std::string origin = details.node ? "Decided by data at " + shown.model().nodes[details.node].name
                               : details.label.empty() || details.label == name
                                   ? name
                                   : "\"" + details.label + "\" in the file";
    name_->setToolTip("<p style='white-space:pre'>" + html(printable(origin)) +
                      "<br>Click to light its tensors; F2 or right-click renames it.</p>");
    name_->setContextMenuPolicy(Qt::ActionsContextMenu);
    QAction* rename = name_->addAction("Rename…", Qt::Key_F2, this, &SymbolRow::askForName);
    rename->setShortcutContext(Qt::WidgetShortcut);
    slider_->setObjectName(qt("slider:" + name));
    slider_->setAccessibleName(qt(name));
    slider_->setRange(positionOf(span_.min), positionOf(span_.max));
    slider_->setPageStep(kStepsPerDoubling);
    slider_->setMinimumWidth(30);
    field_->setObjectName(qt("size:" + name));
    field_->setAccessibleName(qt(name));
    field_->setFont(fontFor(Font::Mono));
    field_->setFixedWidth(62);
    field_->setAlignment(Qt::AlignRight);
    field_->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,15}"), field_));
    range_->setObjectName("muted");
    range_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    range_->setText(qt(details.range.min < details.range.max && details.range.max != kInfinity && details.range.min <= 1
                           ? "≤ " + std::to_string(details.range.max)
                           : rangeText(details.range)));
    int column = 0;
    for (QWidget* widget : std::initializer_list<QWidget*>{name_, slider_, field_, range_})
        grid.addWidget(widget, row, column++);

    connect(name_, &QToolButton::clicked, this, [this] { selector_.toggleHighlight(symbol_); });
    connect(slider_, &QSlider::valueChanged, this,
            [this](int position) { sizes_.setValue(symbol_, valueAt(position)); });
    connect(slider_, &QSlider::sliderPressed, this, [this] {
        if (!sizes_.binding().value(symbol_)) sizes_.setValue(symbol_, valueAt(slider_->value()));
    });
    connect(field_, &QLineEdit::textEdited, this,
            [this](const QString& text) { sizes_.setValue(symbol_, parseInt(text.toStdString())); });
    connect(&sizes, &BoundSizes::changed, this, &SymbolRow::showValue);
    connect(&shown, &ShownModel::sceneChanged, this, &SymbolRow::showValue);
    connect(&selector, &Selector::highlightChanged, this, &SymbolRow::showColors);
    connect(&preferences, &Preferences::optionsChanged, this, &SymbolRow::showColors);
    showValue();
    showColors();
}

void SymbolRow::showValue() {
    const MaybeInt value = sizes_.binding().value(symbol_);
    const QSignalBlocker quiet(slider_);
    if (!value || valueAt(slider_->value()) != *value) slider_->setValue(positionOf(value.value_or(0)));
    // A value that the user did not give shows greyed, and typing replaces it.
    const bool chosen = sizes_.isChosen(symbol_);
    field_->setPlaceholderText(value ? QString::number(*value) : "any");
    if (parseInt(field_->text().toStdString()) != (chosen ? value : std::nullopt))
        field_->setText(chosen ? field_->placeholderText() : QString());
}

void SymbolRow::showColors() {
    const QString color = preferences_.theme().symbol(symbol_).name();
    name_->setChecked(selector_.highlightedSymbol() == symbol_);
    name_->setStyleSheet("color:" + color);
    slider_->setStyleSheet(QString("QSlider::sub-page, QSlider::handle { background:%1 }").arg(color));
}

void SymbolRow::askForName() {
    // Not modal through exec(): a reload may replace this row while the dialog is open.
    auto* dialog = new QInputDialog(name_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Rename symbol");
    dialog->setLabelText("New name (empty gives back the file's own):");
    dialog->setTextValue(qt(shown_.names()[symbol_]));
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this](const QString& text) { Q_EMIT renameRequested(symbol_, text.trimmed().toStdString()); });
    dialog->open();
}

} // namespace shapescope
