#include "ui/panels/edits_panel.h"

#include <QGridLayout>
#include <QLabel>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStyle>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr std::size_t kLongestEditLine = 400;

QPushButton* namedButton(const char* name, const QString& text) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    return button;
}

QHBoxLayout* buttonRow(std::initializer_list<QPushButton*> buttons, bool isAtRight) {
    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    for (QPushButton* button : buttons) row->addWidget(button);
    row->insertStretch(isAtRight ? 0 : -1);
    return row;
}

QString lineOfEdit(std::string_view text) {
    return qt(printable(shortened(text, kLongestEditLine)));
}

} // namespace

EditsPanel::EditsPanel(EditedCopy& copy)
    : copy_(copy),
      steps_(new QListWidget),
      verdict_(new QLabel),
      changes_(new QPlainTextEdit),
      undo_(namedButton("undoEdit", "Undo")),
      redo_(namedButton("redoEdit", "Redo")),
      remove_(namedButton("removeEdit", "Remove")),
      compare_(namedButton("compareCopy", "Compare")),
      save_(namedButton("saveCopy", "Save a copy…")) {
    auto* heading = new QLabel("EDITS");
    heading->setObjectName("heading");
    steps_->setObjectName("editSteps");
    steps_->setAccessibleName("Edits");
    steps_->setTextElideMode(Qt::ElideMiddle);
    steps_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    changes_->setObjectName("editChanges");
    changes_->setAccessibleName("What the edits change");
    changes_->setReadOnly(true);
    changes_->setTabChangesFocus(true);
    compare_->setToolTip("Show the copy beside the original");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(12, 8, 12, 10);
    grid->setHorizontalSpacing(14);
    grid->addWidget(heading, 0, 0);
    grid->addWidget(verdict_, 0, 1);
    grid->addWidget(steps_, 1, 0);
    grid->addWidget(changes_, 1, 1);
    grid->addLayout(buttonRow({undo_, redo_, remove_}, false), 2, 0);
    grid->addLayout(buttonRow({compare_, save_}, true), 2, 1);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 2);

    EditList& list = copy.list();
    connect(undo_, &QPushButton::clicked, &list, [&list] { list.step(-1); });
    connect(redo_, &QPushButton::clicked, &list, [&list] { list.step(1); });
    connect(remove_, &QPushButton::clicked, this,
            [this] { copy_.list().remove(static_cast<std::size_t>(steps_->currentRow())); });
    connect(steps_, &QListWidget::currentRowChanged, remove_, [this](int row) { remove_->setEnabled(row >= 0); });
    connect(compare_, &QPushButton::clicked, this, &EditsPanel::compareRequested);
    connect(save_, &QPushButton::clicked, this, &EditsPanel::saveRequested);
    connect(&list, &EditList::changed, this, &EditsPanel::listSteps);
    connect(&copy, &EditedCopy::changed, this, &EditsPanel::showOutcome);
    listSteps();
    showOutcome();
}

void EditsPanel::listSteps() {
    const EditList& list = copy_.list();
    steps_->clear();
    for (const EditStep& step : list.steps()) steps_->addItem(lineOfEdit(step.title));
    steps_->setCurrentRow(steps_->count() - 1);
    remove_->setEnabled(steps_->count() > 0);
    undo_->setEnabled(list.canUndo());
    redo_->setEnabled(list.canRedo());
}

void EditsPanel::showOutcome() {
    const bool hasSteps = !copy_.list().steps().empty();
    const bool isReady = !copy_.previewPath().isEmpty();
    const bool isRefused = !copy_.refusal().isEmpty();
    QString verdict = hasSteps ? "Trying them out…" : "There are no edits.";
    if (isReady) verdict = copy_.list().isUnsaved() ? "The copy will have these changes." : "The copy is saved.";
    if (isRefused) verdict = "The copy cannot be made right.";
    verdict_->setText(verdict);
    verdict_->setObjectName(isRefused ? "error" : "muted");
    verdict_->style()->polish(verdict_);
    QStringList lines;
    for (const std::string& change : copy_.changes()) lines += lineOfEdit(change);
    changes_->setLineWrapMode(isRefused ? QPlainTextEdit::WidgetWidth : QPlainTextEdit::NoWrap);
    changes_->setPlainText(isRefused ? qt(printable(copy_.refusal().toStdString())) + "." : lines.join('\n'));
    compare_->setEnabled(isReady);
    save_->setEnabled(hasSteps && copy_.canSave());
}

} // namespace shapescope
