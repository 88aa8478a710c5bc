#pragma once

#include "ui/panels/table_view.h"
#include "ui/state/session.h"

class QComboBox;

namespace shapescope {

/// A file's keys, or all the items of one of its long arrays.
class MetadataPanel : public TableView {
    Q_OBJECT

public:
    MetadataPanel(Session& session, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void rebuild();

    Session& session_;
    QComboBox* list_;
};

} // namespace shapescope
