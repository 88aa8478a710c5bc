#include "ui/panels/metadata_panel.h"

#include <QComboBox>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

MetadataPanel::MetadataPanel(const ShownModel& shown, QWidget* parent)
    : TableView(parent, [&shown](const std::filesystem::path& path) { shown.document().refuseToOverwrite(path); }),
      shown_(shown),
      list_(new QComboBox) {
    list_->setObjectName("list");
    list_->setAccessibleName("Array");
    list_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    addControl(list_);
    connect(list_, &QComboBox::activated, this, [this] {
        clearSorting();
        rebuild();
    });
    connect(&shown, &ShownModel::documentChanged, this, &MetadataPanel::listArrays);
}

void MetadataPanel::showEvent(QShowEvent* event) {
    listArrays();
    TableView::showEvent(event);
}

void MetadataPanel::listArrays() {
    constexpr std::size_t kMostLists = 200;
    if (!isVisible() || !shown_.isLoaded()) return;
    const QString before = list_->currentText();
    list_->clear();
    list_->addItem("All keys");
    for (const MetadataList& list : shown_.model().lists | std::views::take(kMostLists))
        list_->addItem(qt(printable(shortened(list.key, 40))));
    list_->setCurrentText(before);
    rebuild();
}

void MetadataPanel::rebuild() {
    if (!shown_.isLoaded()) return;
    setSource([model = shown_.document().sharedModel(), choice = list_->currentIndex()]() -> Table {
        if (choice <= 0) {
            return {{{"Key"}, {"Value"}}, model->metadata.size(), [model](std::size_t row, std::size_t column) {
                        return column == 0 ? model->metadata[row].first : model->metadata[row].second;
                    }};
        }
        const MetadataList list = model->lists[static_cast<std::size_t>(choice - 1)];
        return {{{"Index", Table::Column::Kind::Count}, {"Item", Table::Column::Kind::Code}},
                list.count,
                [list](std::size_t row, std::size_t column) {
                    return column == 0 ? Table::Cell(MaybeInt(static_cast<Int>(row))) : Table::Cell(list.item(row));
                }};
    });
}

} // namespace shapescope
