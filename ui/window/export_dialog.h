#pragma once

#include <QDialog>

#include "ui/window/model_tab.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace shapescope {

/// Asks what to export and where. It deletes itself when it closes.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    ExportDialog(ModelTab& tab, ExportArea area);

    void accept() override;

private:
    void setExtension();
    void browse();
    bool isSlide() const;

    ModelTab& tab_;
    QComboBox* area_;
    QComboBox* format_;
    QCheckBox* slide_;
    QLineEdit* path_;
    QLabel* warning_;
    QString mayReplace_;
};

} // namespace shapescope
