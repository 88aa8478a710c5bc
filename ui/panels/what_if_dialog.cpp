#include "ui/panels/what_if_dialog.h"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

QString shapeText(const Inference& inference, ValueId input) {
    const TensorType& type = inference.types[input];
    return type.shape ? qt(plainText(TypeWriter(inference.names).shape(type))) : QString();
}

std::vector<ValueId> tensorInputs(const Model& model, GraphId graph) {
    std::vector<ValueId> inputs = model.graphs[graph].inputs;
    std::erase_if(inputs, [&](ValueId input) { return model.values[input].declared.number.has_value(); });
    return inputs;
}

QString dtypeText(const Inference& inference, ValueId input) {
    return qt(infoOf(inference.types[input].dtype).name);
}

} // namespace

WhatIfDialog::WhatIfDialog(const ShownModel& shown, QWidget* parent)
    : QDialog(parent),
      document_(shown.sharedDocument()),
      original_(inferInputs(shown.model())),
      inputs_(tensorInputs(shown.model(), shown.model().entryOf(shown.graph()))),
      table_(new QTableWidget(this)),
      problem_(new QLabel(this)) {
    setAttribute(Qt::WA_DeleteOnClose);
    const bool asks = lacksInputTypes(shown.model(), original_);
    setWindowTitle(asks ? "Input types" : "What if");
    auto* help = new QLabel(asks ? "The file does not say what its inputs are. Give each a shape, with names for sizes "
                                   "that vary, as in [batch, 3, 224, 224]."
                                 : "A name makes a dimension symbolic, as in [batch, 3, 224, 224]. A number fixes it "
                                   "at that size. The file stays as it is.");
    help->setWordWrap(true);
    table_->setColumnCount(3);
    table_->setHorizontalHeaderLabels({"Input", "Shape", "Dtype"});
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table_->verticalHeader()->hide();
    table_->setColumnWidth(0, 170);
    table_->setColumnWidth(1, 250);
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
    fill(shown.inference());
    table_->setCurrentCell(0, 1);
    resize(560, 320);
}

void WhatIfDialog::fill(const Inference& inference) {
    table_->setRowCount(static_cast<int>(inputs_.size()));
    for (int row = 0; const ValueId input : inputs_) {
        auto* name = new QTableWidgetItem(qt(printable(document_->model().values[input].label())));
        name->setFlags(Qt::ItemIsEnabled);
        auto* shape = new QTableWidgetItem(shapeText(inference, input));
        shape->setFont(fontFor(Font::Mono));
        table_->setItem(row, 0, name);
        table_->setItem(row, 1, shape);
        // An input of which the file says nothing at all most likely holds floats.
        const bool untyped = inference.types[input].dtype == DType::Unknown && !inference.types[input].shape;
        table_->setItem(row++, 2, new QTableWidgetItem(untyped ? "float32" : dtypeText(inference, input)));
    }
}

std::vector<InputRequest> WhatIfDialog::readRequests() const {
    std::vector<InputRequest> requests;
    for (int row = 0; const ValueId input : inputs_) {
        const QString shape = table_->item(row, 1)->text().trimmed();
        const QString dtype = table_->item(row++, 2)->text().trimmed();
        const bool retyped = !shape.isEmpty() && !dtype.isEmpty() && dtype != dtypeText(original_, input);
        if (!retyped && shape == shapeText(original_, input)) continue;
        const std::string newDType = retyped ? dtype.toStdString() : "";
        requests.push_back(readInputRequest(document_->model().inputKey(input), shape.toStdString(), newDType));
    }
    return requests;
}

void WhatIfDialog::accept() {
    table_->setCurrentItem(nullptr); // commits the cell that is being edited
    SizeFlags wanted;
    try {
        wanted.requests = readRequests();
        withFlags(document_->model(), {}, wanted);
    } catch (const Error& error) {
        problem_->setText(qt(printable(error.what())));
        return;
    }
    Q_EMIT requested(wanted.requests);
    QDialog::accept();
}

} // namespace shapescope
