#include "ui/panels/values_panel.h"

#include <fmt/format.h>
#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QStackedWidget>
#include <QTableView>
#include <QToolButton>

#include "core/analysis/precision.h"
#include "core/base/text.h"
#include "core/weights/quantisation.h"
#include "ui/canvas/context_menu.h"
#include "ui/panels/sheet.h"

namespace shapescope {
namespace {

constexpr Int kPageRows = 100;
constexpr Int kPageColumns = 32;

enum class ValuesForm : std::uint8_t { Stored, Dequantised, Scales, ZeroPoints };

/// The selected value if it is stored, else the largest that the selected node uses.
ValueId storedValueOf(const Model& model, const Inference& inference, const Selection& selection) {
    ValueId best;
    const auto consider = [&](ValueId value) {
        const ValueId stored = storedBehind(model, inference, value);
        if (!stored || !model.values[stored].constant) return;
        if (!best || model.values[stored].constant->elementCount() > model.values[best].constant->elementCount())
            best = stored;
    };
    consider(selection.value);
    if (selection.node) model.nodes[selection.node].forEachOperand(consider);
    return best;
}

/// The selected value, or the selected node's first result, as the last recording has it.
std::pair<ValueId, TensorPtr> recordedValueOf(const ShownModel& shown, const Selection& selection) {
    if (!shown.measurements() || shown.measurements()->recordings.empty()) return {};
    ValueId value = selection.value;
    if (selection.node && !shown.model().nodes[selection.node].outputs.empty())
        value = shown.model().nodes[selection.node].outputs.front();
    const Recording::Tensor* recorded = shown.measurements()->recordings.back()->of(value);
    return {value, recorded ? recorded->stored : nullptr};
}

/// The coordinates of a position among the axes whose sizes multiply to `extent`, from the front or from the back.
QString coordinates(const StoredTensor& tensor, Int position, bool ofColumns) {
    const Grid grid(tensor);
    std::size_t split = tensor.dims.size();
    for (Int across = 1; split > 0 && across < grid.columns;) across *= tensor.dims[--split];
    QStringList parts;
    for (std::size_t axis = ofColumns ? tensor.dims.size() : split; axis-- > (ofColumns ? split : 0);
         position /= tensor.dims[axis])
        parts.prepend(QString::number(position % tensor.dims[axis]));
    return parts.join(", ");
}

} // namespace

ValuesPanel::ValuesPanel(const ShownModel& shown, Selector& selector, Navigation& navigation,
                         const Preferences& preferences, QWidget* parent)
    : QWidget(parent),
      shown_(shown),
      selector_(selector),
      preferences_(preferences),
      pages_(new QStackedWidget),
      message_(new QLabel),
      status_(new QLabel),
      facts_(new PageView(shown, selector, navigation, nullptr)),
      histogram_(new Plot(preferences, nullptr)),
      map_(new HeatMap(preferences, nullptr)) {
    setObjectName("values");
    facts_->setObjectName("statistics");
    facts_->setFixedWidth(236);
    for (QLabel* label : {message_, status_}) {
        label->setObjectName("muted");
        label->setTextFormat(Qt::PlainText);
    }
    message_->setAlignment(Qt::AlignCenter);
    message_->setWordWrap(true);
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* pictures = new QVBoxLayout;
    pictures->addWidget(histogram_, 1);
    pictures->addWidget(map_, 1);
    auto* content = new QWidget;
    auto* row = new QHBoxLayout(content);
    row->setContentsMargins({});
    form_ = new QComboBox;
    form_->setObjectName("valuesForm");
    form_->setAccessibleName("Numbers to show");
    connect(form_, &QComboBox::activated, this, &ValuesPanel::showForm);
    auto* choice = new QHBoxLayout;
    choice->setContentsMargins(12, 0, 12, 0);
    choice->addWidget(form_);
    auto* left = new QVBoxLayout;
    left->setSpacing(0);
    left->addLayout(choice);
    left->addWidget(facts_, 1);
    row->addLayout(left);
    row->addLayout(pictures, 2);
    row->addWidget(makeTable(), 4);
    pages_->addWidget(message_);
    pages_->addWidget(content);
    (new QVBoxLayout(this))->addWidget(pages_);
    layout()->setContentsMargins({});

    connect(&selector, &Selector::selectionChanged, this, &ValuesPanel::followSelection);
    connect(&preferences, &Preferences::optionsChanged, this, [this] {
        if (tensor_) describe(statistics_);
    });
    connect(&shown, &ShownModel::documentChanged, this, [this] { stored_ = tensor_ = nullptr; });
    for (const Job* job : {&statisticsJob_, &pageJob_})
        connect(job, &Job::failed, this, [this](const QString& cause) {
            say("Its values cannot be shown: " + qt(printable(cause.toStdString())) + ".");
        });
    connect(&saveJob_, &Job::failed, this, [this](const QString& cause) { status_->setText("Not saved: " + cause); });
    for (const Job* job : {&statisticsJob_, &saveJob_})
        connect(job, &Job::progressed, this, [this](const QString& stage, double share) {
            status_->setText(QString("%1… %2%").arg(stage).arg(qRound(100 * share)));
        });
    connect(map_, &HeatMap::picked, this, [this](double down, double across) {
        const Grid grid(*tensor_);
        goTo(static_cast<Int>(down * static_cast<double>(grid.rows)),
             static_cast<Int>(across * static_cast<double>(grid.columns)));
    });
}

QWidget* ValuesPanel::makeTable() {
    auto* controls = new QHBoxLayout;
    const auto addButton = [&](const QString& text, const QString& name, auto action) {
        auto* button = new QToolButton;
        button->setObjectName("link");
        button->setText(text);
        button->setAccessibleName(name);
        controls->addWidget(button);
        connect(button, &QToolButton::clicked, this, action);
    };
    for (std::size_t side = 0; side < start_.size(); ++side) {
        const QString name = side == 0 ? "row" : "column";
        const auto step = [this, side](Int sign) {
            return [this, side, sign] {
                if (side == 0) return goTo(row_ + sign * kPageRows, column_);
                goTo(row_, column_ + sign * kPageColumns);
            };
        };
        auto* caption = new QLabel(name);
        caption->setObjectName("muted");
        controls->addWidget(caption);
        addButton("‹", "Earlier " + name + "s", step(-1));
        QLineEdit* field = start_.at(side) = new QLineEdit;
        field->setObjectName(name);
        field->setAccessibleName("First " + name);
        field->setFixedWidth(64);
        controls->addWidget(field);
        addButton("›", "Later " + name + "s", step(1));
        connect(field, &QLineEdit::returnPressed, this,
                [this] { goTo(start_[0]->text().toLongLong(), start_[1]->text().toLongLong()); });
    }
    controls->addWidget(status_, 1);
    addButton("Save .npy…", "Save as .npy", [this] {
        if (const QString path = QFileDialog::getSaveFileName(this, "Save the tensor", "tensor.npy", "NumPy (*.npy)");
            !path.isEmpty())
            saveNpy(path);
    });
    auto* table = new QTableView;
    table->setObjectName("table");
    table->setModel(&cells_);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setTabKeyNavigation(false);
    table->setShowGrid(false);
    table->setFont(fontFor(Font::Mono));
    table->horizontalHeader()->setDefaultSectionSize(104);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignRight);
    table->verticalHeader()->setDefaultSectionSize(22);
    addRowMenus(*table, [](QMenu& menu, const QModelIndex& index) {
        addCopying(menu, "Copy this cell", index.data().toString());
    });
    auto* holder = new QWidget;
    auto* column = new QVBoxLayout(holder);
    column->setContentsMargins(0, 2, 8, 0);
    column->addLayout(controls);
    column->addWidget(table);
    return holder;
}

void ValuesPanel::showEvent(QShowEvent* event) {
    followSelection();
    QWidget::showEvent(event);
}

void ValuesPanel::hideEvent(QHideEvent* event) {
    if (statisticsJob_.isRunning()) stored_ = tensor_ = nullptr;
    statisticsJob_.cancel();
    QWidget::hideEvent(event);
}

void ValuesPanel::say(const QString& text) {
    message_->setText(text);
    pages_->setCurrentWidget(message_);
}

void ValuesPanel::followSelection() {
    if (!isVisible() || !shown_.isLoaded()) return;
    value_ = storedValueOf(shown_.model(), shown_.inference(), selector_.selection());
    TensorPtr tensor = value_ ? shown_.model().values[value_].constant : nullptr;
    if (const auto [value, recorded] = recordedValueOf(shown_, selector_.selection()); recorded) {
        value_ = value;
        tensor = recorded;
    }
    if (tensor && tensor == stored_) return;
    stored_ = tensor;
    offerForms();
    showForm();
}

void ValuesPanel::offerForms() {
    const bool isOwn = stored_ && stored_ == shown_.model().values[value_].constant;
    scaling_ = isOwn ? scalingOf(shown_.model(), shown_.inference(), value_) : std::nullopt;
    const bool wasDequantised = form_->currentIndex() == static_cast<int>(ValuesForm::Dequantised);
    form_->clear();
    form_->addItems({"As stored", "Dequantised", "Scales"}); // as in ValuesForm
    if (scaling_ && scaling_->zeroPoints) form_->addItem("Zero points");
    if (wasDequantised) form_->setCurrentIndex(static_cast<int>(ValuesForm::Dequantised));
    form_->setVisible(scaling_.has_value());
}

void ValuesPanel::showForm() {
    const ValuesForm form = scaling_ ? static_cast<ValuesForm>(form_->currentIndex()) : ValuesForm::Stored;
    tensor_ = form == ValuesForm::Scales       ? scaling_->scales
              : form == ValuesForm::ZeroPoints ? scaling_->zeroPoints
                                               : stored_;
    applied_ = form == ValuesForm::Dequantised ? scaling_ : std::nullopt;
    statisticsJob_.cancel();
    pageJob_.cancel();
    if (!tensor_) return say("Select a weight, or a node that has one.");
    pages_->setCurrentIndex(1);
    describe(nullptr);
    cells_.clear();
    goTo(0, 0);
    statisticsJob_.start(
        [this, tensor = tensor_, scaling = applied_](const Progress& progress) -> std::function<void()> {
            RealReader reader(tensor, scaling);
            return [this, statistics = std::make_shared<const Statistics>(statisticsOf(reader, progress))] {
                status_->clear();
                if (tensor_) describe(statistics);
            };
        });
}

void ValuesPanel::describe(const std::shared_ptr<const Statistics>& statistics) {
    statistics_ = statistics;
    Sheet page(shown_, preferences_.theme(), *facts_);
    page.paragraph(page.name(value_, page.width()).markup + "<br>" +
                   page.mono(page.types().type(shown_.inference().types[value_])));
    map_->show(statistics);
    Plot::Series bars{.title = "Histogram", .asBars = true};
    if (statistics) {
        const Statistics& all = *statistics;
        const auto total = static_cast<double>(std::max<Int>(all.finite + all.nans + all.infinities, 1));
        for (const auto& [name, number] :
             {std::pair{"minimum", all.min}, {"maximum", all.max}, {"mean", all.mean}, {"deviation", all.deviation}})
            page.row(name, page.mono(all.finite == 0 ? "none" : fmt::format("{:.5g}", number)));
        page.row("zeros", page.mono(fmt::format("{} ({:.1f}%)", withThousands(all.zeros),
                                                100 * static_cast<double>(all.zeros) / total)));
        for (const auto& [name, count] : {std::pair{"NaN", all.nans}, {"infinite", all.infinities}})
            page.row(name, count == 0 ? page.mono("0") : colored(html(withThousands(count)), page.theme().error));
        bars.amounts.assign(all.histogram.begin(), all.histogram.end());
        bars.across = {all.min, all.max, ChartAxis::Unit::Real, "value"};
        bars.marked = std::ranges::max_element(all.histogram) - all.histogram.begin();
        bars.pointText = [statistics](std::size_t bin) {
            return fmt::format("{:.3g}", std::lerp(statistics->min, statistics->max,
                                                   static_cast<double>(bin) / (Statistics::kBins - 1)));
        };
    }
    if (const auto scaling = quantisationOf(shown_.model(), shown_.inference(), value_))
        page.paragraph(page.muted("The stored numbers are quantised: " + quantisationText(*scaling) + "."));
    if (applied_) page.paragraph(page.muted("Save .npy writes the stored numbers."));
    if (infoOf(tensor_->dtype).kind == DTypeClass::Complex)
        page.paragraph(page.muted("The statistics are those of the magnitudes."));
    histogram_->setSeries(std::move(bars));
    facts_->present(page.finish(), true);
}

void ValuesPanel::goTo(Int row, Int column) {
    if (!tensor_) return;
    const Grid grid(*tensor_);
    row_ = std::clamp<Int>(row, 0, std::max<Int>(grid.rows - 1, 0));
    column_ = std::clamp<Int>(column, 0, std::max<Int>(grid.columns - 1, 0));
    start_[0]->setText(QString::number(row_));
    start_[1]->setText(QString::number(column_));
    pageJob_.start([this, tensor = tensor_, scaling = applied_, grid, top = row_,
                    left = column_](const Progress& progress) -> std::function<void()> {
        RealReader reader(tensor, scaling);
        std::vector<std::vector<std::string>> rows;
        for (Int at = top; at < grid.rows && at - top < kPageRows && reader.count() > 0; ++at) {
            progress.throwIfCancelled();
            rows.push_back(reader.texts(at * grid.columns + left, std::min(kPageColumns, grid.columns - left)));
        }
        return [this, tensor, top, left, rows = std::move(rows)] {
            cells_.clear();
            for (const std::vector<std::string>& texts : rows) {
                QList<QStandardItem*> items;
                for (const std::string& text : texts)
                    items.emplace_back(new QStandardItem(qt(text)))
                        ->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
                cells_.appendRow(items);
                cells_.setHeaderData(cells_.rowCount() - 1, Qt::Vertical,
                                     coordinates(*tensor, top + cells_.rowCount() - 1, false));
            }
            for (int at = 0; at < cells_.columnCount(); ++at)
                cells_.setHeaderData(at, Qt::Horizontal, coordinates(*tensor, left + at, true));
        };
    });
}

void ValuesPanel::goToElement(Int position) {
    if (!tensor_) return;
    const Int columns = std::max<Int>(Grid(*tensor_).columns, 1);
    goTo(position / columns, position % columns);
}

void ValuesPanel::saveNpy(const QString& path) {
    if (!tensor_) return;
    saveJob_.start([this, path, tensor = tensor_,
                    document = shown_.sharedDocument()](const Progress& progress) -> std::function<void()> {
        document->refuseToOverwrite(path.toStdString());
        ElementReader reader(tensor);
        writeAtomically(path.toStdString(), [&](const ByteSink& sink) { writeNpy(reader, sink, progress); });
        return [this, path] { status_->setText("Saved " + path); };
    });
}

} // namespace shapescope
