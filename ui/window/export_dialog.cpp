#include "ui/window/export_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "ui/state/paths.h"

namespace shapescope {
namespace {

QString selectedAreaName(const Selector& selector) {
    if (selector.highlight()) return "What is highlighted";
    return selector.selection().block ? "The selected block" : "The selection and its neighbours";
}

} // namespace

ExportDialog::ExportDialog(ModelTab& tab, ExportArea area)
    : QDialog(&tab),
      tab_(tab),
      area_(new QComboBox),
      format_(new QComboBox),
      slide_(new QCheckBox("In the shape of a &slide, 16:9")),
      path_(new QLineEdit),
      warning_(new QLabel) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Export");
    area_->setObjectName("area");
    slide_->setObjectName("slide");
    const bool hasGraph = tab.has(Needs::Graph);
    area_->addItems(hasGraph ? QStringList{"The whole graph", "The view"} : QStringList{"The whole model"});
    if (hasGraph && tab.hasSelectionToExport()) area_->addItem(selectedAreaName(tab.session().selector()));
    area_->setCurrentIndex(std::min(static_cast<int>(area), area_->count() - 1));
    format_->addItem("PNG picture", "png");
    format_->addItem("SVG drawing", "svg");
    format_->addItem("PDF page", "pdf");
    format_->addItem("Web page, with search, notes and sliders", "html");
    format_->addItem("JSON of the whole model", "json");
    format_->addItem("CSV table of the weights", "csv");
    const QFileInfo model(tab.session().path());
    const QDir folder(folderForSaving(model.path()));
    path_->setObjectName("path");
    path_->setText(folder.filePath(model.completeBaseName() + ".png"));
    path_->setMinimumWidth(380);
    warning_->setObjectName("error");

    auto* choose = new QPushButton("Browse…");
    choose->setAutoDefault(false);
    auto* where = new QHBoxLayout;
    where->addWidget(path_, 1);
    where->addWidget(choose);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText("Export");
    QPushButton* copy = buttons->addButton("Copy picture", QDialogButtonBox::ActionRole);
    copy->setObjectName("copy");
    auto* form = new QFormLayout(this);
    form->addRow("&What", area_);
    form->addRow("&As", format_);
    form->addRow(QString(), slide_);
    form->addRow("To", where);
    form->addRow(warning_);
    form->addRow(buttons);

    connect(format_, &QComboBox::activated, this, &ExportDialog::setExtension);
    connect(path_, &QLineEdit::textChanged, this, [this, copy](const QString& path) {
        if (const int index = format_->findData(QFileInfo(path).suffix().toLower()); index >= 0)
            format_->setCurrentIndex(index);
        area_->setEnabled(format_->currentData() != "json" && format_->currentData() != "csv");
        slide_->setEnabled(area_->isEnabled() && format_->currentData() != "html");
        copy->setEnabled(slide_->isEnabled());
        warning_->clear();
    });
    connect(choose, &QPushButton::clicked, this, &ExportDialog::browse);
    connect(copy, &QPushButton::clicked, this, [this] {
        tab_.copyPicture(static_cast<ExportArea>(area_->currentIndex()), isSlide());
        close();
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &ExportDialog::reject);
}

bool ExportDialog::isSlide() const {
    return slide_->isEnabled() && slide_->isChecked();
}

void ExportDialog::setExtension() {
    QString path = path_->text();
    if (const QString suffix = QFileInfo(path).suffix(); format_->findData(suffix.toLower()) >= 0)
        path.chop(suffix.size() + 1);
    path_->setText(path + "." + format_->currentData().toString());
}

void ExportDialog::browse() {
    const QString chosen = QFileDialog::getSaveFileName(this, "Export", path_->text(),
                                                        "Pictures and data (*.png *.svg *.pdf *.html *.json *.csv)");
    if (chosen.isEmpty()) return;
    path_->setText(chosen);
    mayReplace_ = chosen; // that dialog has asked
}

void ExportDialog::accept() {
    if (format_->findData(QFileInfo(path_->text()).suffix().toLower()) < 0) setExtension();
    if (QFileInfo::exists(path_->text()) && std::exchange(mayReplace_, path_->text()) != path_->text()) {
        warning_->setText("That file exists. Export again to replace it.");
        return;
    }
    tab_.exportTo(path_->text(), static_cast<ExportArea>(area_->currentIndex()), isSlide());
    QDialog::accept();
}

} // namespace shapescope
