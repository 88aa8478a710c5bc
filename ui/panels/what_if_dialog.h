#pragma once

#include <QDialog>

#include "ui/state/session.h"

class QLabel;
class QTableWidget;

namespace shapescope {

/// Lets the user write other shapes for the inputs, and infers again with them. It deletes itself when it closes.
class WhatIfDialog : public QDialog {
    Q_OBJECT

public:
    WhatIfDialog(Session& session, QWidget* parent);

    void accept() override;

private:
    void fill(const Inference& inference);

    Session& session_;
    std::shared_ptr<const Document> document_;
    Inference original_; ///< the inputs as the file has them
    std::vector<ValueId> inputs_;
    QTableWidget* table_;
    QLabel* problem_;
};

} // namespace shapescope
