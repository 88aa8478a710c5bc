#pragma once

#include <QDialog>

#include "core/analysis/symbol_roles.h"
#include "ui/state/shown_model.h"

class QLabel;
class QTableWidget;

namespace shapescope {

/// Lets the user write other shapes for the inputs, and checks them. It deletes itself when it closes.
class WhatIfDialog : public QDialog {
    Q_OBJECT

public:
    WhatIfDialog(const ShownModel& shown, QWidget* parent);

    void accept() override;

Q_SIGNALS:
    /// Only for the inputs that differ from the file's.
    void requested(const std::vector<shapescope::InputRequest>& inputs);

private:
    void fill(const Inference& inference);
    /// Throws Error for a cell that is malformed.
    std::vector<InputRequest> readRequests() const;

    std::shared_ptr<const Document> document_;
    Inference original_; ///< the inputs as the file has them
    std::vector<ValueId> inputs_;
    NameChanges toShown_;
    NameChanges toOwn_; ///< the reverse, so that a name as it is shown stays the same symbol
    QTableWidget* table_;
    QLabel* problem_;
};

} // namespace shapescope
