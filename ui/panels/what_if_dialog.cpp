#include "ui/panels/what_if_dialog.h"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <QTableWidget>
#include <QTimer>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/formats/catalogue.h"
#include "core/symbolic/parse.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

std::string shapeText(const Inference& inference, ValueId input) {
    const TensorType& type = inference.types[input];
    return type.shape ? plainText(TypeWriter(inference.names).shape(type)) : std::string();
}

std::vector<ValueId> tensorInputs(const Model& model, GraphId graph) {
    std::vector<ValueId> inputs = model.graphs[graph].inputs;
    std::erase_if(inputs, [&](ValueId input) { return model.values[input].declared->number.has_value(); });
    return inputs;
}

QString dtypeText(const Inference& inference, ValueId input) {
    return qt(infoOf(inference.types[input].dtype).name);
}

/// Starts with only the first axis selected, so that typing `batch` leaves the other axes as they are.
class ShapeEditor : public QLineEdit {
public:
    using QLineEdit::QLineEdit;

protected:
    void showEvent(QShowEvent* event) override {
        QLineEdit::showEvent(event);
        static const QRegularExpression kFirstAxis(R"(^\[([^,\]]+))");
        const QRegularExpressionMatch first = kFirstAxis.match(text());
        if (first.hasMatch()) setSelection(1, static_cast<int>(first.capturedLength(1)));
    }
};

class ShapeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem&, const QModelIndex&) const override {
        return new ShapeEditor(parent);
    }
};

} // namespace

WhatIfDialog::WhatIfDialog(const ShownModel& shown, QWidget* parent)
    : QDialog(parent),
      document_(shown.sharedDocument()),
      original_(inferInputs(shown.model())),
      inputs_(tensorInputs(shown.model(), shown.model().entryOf(shown.graph()))),
      table_(new QTableWidget(this)),
      problem_(new QLabel(this)) {
    setAttribute(Qt::WA_DeleteOnClose);
    for (const auto& [own, name] : madeUpToShown(shown.inference(), shown.names())) {
        if (!isSymbolName(name) || shown.inference().findSymbol(name) || original_.findSymbol(name)) continue;
        toShown_.emplace(own, name);
        toOwn_.emplace(name, own);
    }
    const bool asks = lacksInputTypes(shown.model(), original_) || hasGuessedInputs(shown.model(), original_);
    setWindowTitle(asks ? "Input types" : "What if");
    auto* help = new QLabel(asks ? "The file does not say what its inputs are. Give each a shape, with names for sizes "
                                   "that vary, as in [batch, 3, 224, 224]."
                                 : "A name makes an axis dynamic, as in [batch, 3, 224, 224]. A number fixes it "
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
    table_->setItemDelegateForColumn(1, new ShapeDelegate(this));
    table_->setTabKeyNavigation(false);
    problem_->setObjectName("error");
    problem_->setTextFormat(Qt::PlainText);
    problem_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel | QDialogButtonBox::Reset);
    buttons->button(QDialogButtonBox::Ok)->setText("Apply");
    buttons->button(QDialogButtonBox::Reset)->setText("As in the file");
    auto* layout = new QVBoxLayout(this);
    for (QWidget* widget : std::initializer_list<QWidget*>{help, table_, problem_, buttons}) layout->addWidget(widget);
    connect(buttons, &QDialogButtonBox::accepted, this, &WhatIfDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &WhatIfDialog::reject);
    connect(buttons->button(QDialogButtonBox::Reset), &QPushButton::clicked, this, [this] { fill(original_); });
    fill(shown.inference());
    // An editor that opens before the dialog has the focus closes again.
    QTimer::singleShot(0, this, [this] { table_->setCurrentCell(0, 1); });
    resize(560, 320);
}

void WhatIfDialog::fill(const Inference& inference) {
    table_->setRowCount(static_cast<int>(inputs_.size()));
    for (int row = 0; const ValueId input : inputs_) {
        auto* name = new QTableWidgetItem(plainLine(document_->model().values[input].label()));
        name->setFlags(Qt::ItemIsEnabled);
        auto* shape = new QTableWidgetItem(qt(withNamesReplaced(shapeText(inference, input), toShown_)));
        shape->setFont(fontFor(Font::Mono));
        table_->setItem(row, 0, name);
        table_->setItem(row, 1, shape);
        // An input of which the file says nothing at all most likely holds floats.
        const bool untyped = inference.types[input].dtype == DType::Unknown && !inference.types[input].shape;
        const std::string_view usual = flavourOf(document_->model().format).usualInputShape;
        if (untyped && !usual.empty()) shape->setText(qt(usual));
        table_->setItem(row++, 2, new QTableWidgetItem(untyped ? "float32" : dtypeText(inference, input)));
    }
}

std::vector<InputRequest> WhatIfDialog::readRequests() const {
    std::vector<InputRequest> requests;
    for (int row = 0; const ValueId input : inputs_) {
        const std::string shape = withNamesReplaced(table_->item(row, 1)->text().trimmed().toStdString(), toOwn_);
        const QString dtype = table_->item(row++, 2)->text().trimmed();
        const bool retyped = !shape.empty() && !dtype.isEmpty() && dtype != dtypeText(original_, input);
        if (!retyped && shape == shapeText(original_, input)) continue;
        const std::string newDType = retyped ? dtype.toStdString() : "";
        requests.push_back(readInputRequest(document_->model().inputKey(input), shape, newDType));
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
        problem_->setText(qt(printable(withNamesReplaced(error.what(), toShown_))));
        return;
    }
    Q_EMIT requested(wanted.requests);
    QDialog::accept();
}

} // namespace shapescope
