#pragma once

#include "ui/panels/table_view.h"
#include "ui/state/shown_model.h"

class QComboBox;

namespace shapescope {

/// A file's keys, or all the items of one of its long arrays.
class MetadataPanel : public TableView {
    Q_OBJECT

public:
    MetadataPanel(const ShownModel& shown, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listArrays();
    void rebuild();

    const ShownModel& shown_;
    QComboBox* list_;
};

} // namespace shapescope
