#include "ui/window/palette.h"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QRegularExpression>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace shapescope {
namespace {

QString withoutMnemonic(QString text) {
    static const QRegularExpression kMnemonic("&(.)");
    return text.replace(kMnemonic, "\\1");
}

void collectEntries(QMenu& menu, const MenuEntry& around, std::vector<MenuEntry>& entries) {
    Q_EMIT menu.aboutToShow(); // some are filled only then
    for (QAction* action : menu.actions()) {
        if (action->isSeparator()) continue;
        QStringList keys;
        for (const QKeySequence& each : action->shortcuts()) keys += each.toString(QKeySequence::NativeText);
        MenuEntry entry{around.menu, around.title + withoutMnemonic(action->text()), keys.join(", "), action,
                        around.isShown && action->isVisible()};
        if (QMenu* inner = QMenu::menuInAction(action)) {
            entry.title += ": ";
            collectEntries(*inner, entry, entries);
        } else {
            entries.push_back(entry);
        }
    }
}

} // namespace

std::vector<MenuEntry> menuEntries(const QMenuBar& bar) {
    std::vector<MenuEntry> entries;
    for (const QAction* top : bar.actions())
        collectEntries(*QMenu::menuInAction(top), {withoutMnemonic(top->text()), {}, {}, {}}, entries);
    return entries;
}

Palette::Palette(std::vector<MenuEntry> entries, QWidget& window)
    : QFrame(&window, Qt::Popup), entries_(std::move(entries)), field_(new QLineEdit), list_(new QTreeWidget) {
    setObjectName("palette");
    setAttribute(Qt::WA_DeleteOnClose);
    field_->setObjectName("command");
    field_->setAccessibleName("Command");
    field_->setPlaceholderText("Type a command");
    field_->installEventFilter(this);
    list_->setObjectName("commands");
    list_->setColumnCount(3);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setTextElideMode(Qt::ElideMiddle);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 8, 8);
    layout->addWidget(field_);
    layout->addWidget(list_);
    connect(field_, &QLineEdit::textChanged, this, &Palette::list);
    connect(list_, &QTreeWidget::itemClicked, this, &Palette::runCurrent);
    list({});
    resize(QSize(560, 420).boundedTo(window.size()));
    move(window.mapToGlobal(QPoint((window.width() - width()) / 2, std::min(76, window.height() - height()))));
    field_->setFocus();
}

void Palette::list(const QString& query) {
    const QStringList typed = query.split(' ', Qt::SkipEmptyParts);
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const MenuEntry& entry = entries_[i];
        const QString text = entry.menu + " " + entry.title + " " + entry.keys;
        const auto isIn = [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); };
        if (entry.action && entry.isShown && std::ranges::all_of(typed, isIn)) found.push_back(i);
    }
    std::ranges::stable_sort(found, {}, [&](std::size_t i) {
        return std::pair(!entries_[i].action->isEnabled(),
                         !entries_[i].title.startsWith(typed.join(' '), Qt::CaseInsensitive));
    });
    list_->clear();
    for (const std::size_t i : found) {
        const MenuEntry& entry = entries_[i];
        auto* item = new QTreeWidgetItem(
            list_, {entry.menu, entry.title + (entry.action->isChecked() ? "  ✓" : ""), entry.keys});
        item->setData(0, Qt::UserRole, static_cast<qulonglong>(i));
        item->setDisabled(!entry.action->isEnabled());
        item->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
        for (const int column : {0, 2}) item->setForeground(column, QApplication::palette().placeholderText());
    }
    if (found.empty()) {
        auto* notice = new QTreeWidgetItem(list_, QStringList{"", "No command has these words."});
        notice->setDisabled(true);
    }
    list_->setCurrentItem(list_->topLevelItem(0));
}

void Palette::runCurrent() {
    const QTreeWidgetItem* item = list_->currentItem();
    if (!item || item->isDisabled()) return;
    QAction* action = entries_[item->data(0, Qt::UserRole).toULongLong()].action;
    close();
    // Once this is gone, because a command may wait in a dialog or move the focus.
    if (action) QMetaObject::invokeMethod(action, &QAction::trigger, Qt::QueuedConnection);
}

bool Palette::eventFilter(QObject* watched, QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        runCurrent();
    } else if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        QApplication::sendEvent(list_, event);
    } else {
        return QFrame::eventFilter(watched, event);
    }
    return true;
}

} // namespace shapescope
