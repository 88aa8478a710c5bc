#include "ui/panels/what_if_dialog.h"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

QString shapeText(const Inference& inference, ValueId input) {
    const TensorType& type = inference.types[input];
    return type.shape ? qt(plainText(TypeWriter(inference.names).shape(type))) : QString();
}

} // namespace

WhatIfDialog::WhatIfDialog(Session& session, QWidget* parent)
    : QDialog(parent),
      session_(session),
      document_(session.sharedDocument()),
      original_(inferInputs(session.model())),
      table_(new QTableWidget(this)),
      problem_(new QLabel(this)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("What if");
    auto* help = new QLabel(
        "A name makes a dimension symbolic, as in [batch, 3, 224, 224]. A number changes a fixed one. The file stays "
        "as it is.");
    help->setWordWrap(true);
    table_->setColumnCount(2);
    table_->setHorizontalHeaderLabels({"Input", "Shape"});
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table_->verticalHeader()->hide();
    table_->setColumnWidth(0, 200);
    table_->setEditTriggers(QAbstractItemView::AllEditTriggers);
    table_->setTabKeyNavigation(false);
    problem_->setObjectName("error");
    problem_->setTextFormat(Qt::PlainText);
    problem_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel | QDialogButtonBox::Reset);
    buttons->button(QDialogButtonBox::Ok)->setText("Infer again");
    buttons->button(QDialogButtonBox::Reset)->setText("As in the file");
    auto* layout = new QVBoxLayout(this);
    for (QWidget* widget : std::initializer_list<QWidget*>{help, table_, problem_, buttons}) layout->addWidget(widget);
    connect(buttons, &QDialogButtonBox::accepted, this, &WhatIfDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &WhatIfDialog::reject);
    connect(buttons->button(QDialogButtonBox::Reset), &QPushButton::clicked, this, [this] { fill(original_); });
    fill(session.inference());
    table_->setCurrentCell(0, 1);
    resize(560, 320);
}

void WhatIfDialog::fill(const Inference& inference) {
    const std::vector<ValueId>& inputs = document_->model().mainGraph().inputs;
    table_->setRowCount(static_cast<int>(inputs.size()));
    for (int row = 0; const ValueId input : inputs) {
        auto* name = new QTableWidgetItem(qt(printable(document_->model().values[input].name)));
        name->setFlags(Qt::ItemIsEnabled);
        auto* shape = new QTableWidgetItem(shapeText(inference, input));
        shape->setFont(fontFor(Font::Mono));
        table_->setItem(row, 0, name);
        table_->setItem(row++, 1, shape);
    }
}

void WhatIfDialog::accept() {
    table_->setCurrentItem(nullptr); // commits the cell that is being edited
    const Model& model = document_->model();
    std::vector<std::string> flags;
    for (int row = 0; const ValueId input : model.mainGraph().inputs) {
        const QString text = table_->item(row++, 1)->text().trimmed();
        if (text != shapeText(original_, input)) flags.push_back(model.values[input].name + "=" + text.toStdString());
    }
    try {
        withFlags(model, {}, {{}, flags});
    } catch (const Error& error) {
        problem_->setText(qt(printable(error.what())));
        return;
    }
    session_.whatIf(flags);
    QDialog::accept();
}

} // namespace shapescope
