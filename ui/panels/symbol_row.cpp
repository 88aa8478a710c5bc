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
#include "core/document/size_guide.h"
#include "ui/render/rich_text.h"

namespace shapescope {
namespace {

std::string originText(const ShownModel& shown, SymbolId id) {
    const Symbol& symbol = shown.inference().symbols[id];
    std::string text = shown.names()[id];
    if (symbol.node) return text + " is decided by data at " + shown.model().nodes[symbol.node].name + ".";
    if (symbol.input) {
        text += " is a size of the input " + std::string(shown.model().values[symbol.input].label()) + ".";
    } else {
        text += " is a size that can change.";
    }
    const std::string& own = shown.inference().names[id];
    if (own != shown.names()[id]) text += " Flags and JSON call it " + own + ".";
    if (!symbol.label.empty() && symbol.label != own) text += " The file calls it \"" + symbol.label + "\".";
    return text;
}

} // namespace

int SymbolRow::positionOf(Int value) const {
    return std::max(static_cast<int>(std::ranges::upper_bound(steps_, value) - steps_.begin()) - 1, 0);
}

SymbolRow::SymbolRow(const ShownModel& shown, BoundSizes& sizes, Selector& selector, const Preferences& preferences,
                     SymbolId symbol, QGridLayout& grid, int row)
    : QObject(grid.parentWidget()),
      shown_(shown),
      sizes_(sizes),
      selector_(selector),
      preferences_(preferences),
      symbol_(symbol),
      steps_(shown.document().guide().steps(symbol)),
      name_(new QToolButton),
      slider_(new QSlider(Qt::Horizontal)),
      field_(new QLineEdit),
      demand_(new QLabel) {
    const std::string& name = shown.names()[symbol];
    name_->setObjectName("symbol");
    name_->setText(qt(shortened(name, 12)));
    name_->setCheckable(true);
    name_->setFont(fontFor(Font::Mono));
    name_->setToolTip("<p style='white-space:pre'>" + html(printable(originText(shown, symbol))) +
                      "<br>Click to highlight the tensors that depend on it. Press F2 to rename it.</p>");
    name_->setContextMenuPolicy(Qt::ActionsContextMenu);
    QAction* rename = name_->addAction("Rename…", Qt::Key_F2, this, &SymbolRow::askForName);
    rename->setShortcutContext(Qt::WidgetShortcut);
    slider_->setObjectName(qt("slider:" + name));
    slider_->setAccessibleName(qt(name));
    slider_->setRange(0, static_cast<int>(steps_.size()) - 1);
    slider_->setEnabled(steps_.size() > 1);
    slider_->setPageStep(8);
    slider_->setMinimumWidth(30);
    field_->setObjectName(qt("size:" + name));
    field_->setAccessibleName(qt(name));
    field_->setFont(fontFor(Font::Mono));
    field_->setFixedWidth(58);
    field_->setAlignment(Qt::AlignRight);
    field_->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,15}"), field_));
    demand_->setObjectName("demand");
    demand_->setTextFormat(Qt::PlainText);
    demand_->setWordWrap(true);
    demand_->setText(qt(shortened(shown.document().guide().demandText(symbol, shown.names()), 120)));
    slider_->setAccessibleDescription(demand_->text());
    grid.addWidget(name_, 2 * row, 0, Qt::AlignLeft);
    grid.addWidget(slider_, 2 * row, 1);
    grid.addWidget(field_, 2 * row, 2);
    grid.addWidget(demand_, 2 * row + 1, 0, 1, 3);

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
    field_->setPlaceholderText(value ? QString::number(*value) : "?");
    field_->setToolTip(chosen ? "Empty the field to go back to an example." : "Type a size to set it.");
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
    dialog->setLabelText("New name (leave it empty to undo a renaming):");
    dialog->setTextValue(qt(shown_.names()[symbol_]));
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this](const QString& text) { Q_EMIT renameRequested(symbol_, text.trimmed().toStdString()); });
    dialog->open();
}

} // namespace shapescope
