#include "ui/panels/table_view.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTableView>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/canvas/context_menu.h"
#include "ui/panels/table_shares.h"
#include "ui/render/text.h"

namespace shapescope {

struct TableView::Arrangement {
    Table table;
    Sorting sorting;
    std::vector<std::size_t> rows;
    ColumnSums wholes;
    ColumnSums totals; ///< of `rows`

    std::string summary() const {
        std::string text = counted(static_cast<Int>(table.rowCount), "row");
        if (rows.size() != table.rowCount) text = withThousands(std::ssize(rows)) + " of " + text;
        const auto isPartial = [](const std::optional<Table::Sum>& sum) { return sum && sum->unknownRows > 0; };
        if (table.whyUnknown.empty() || std::ranges::none_of(wholes, isPartial)) return text;
        return text + " · Totals and shares leave out each ?, as " + table.whyUnknown + ".";
    }
};

TableView::TableView(QWidget* parent, std::function<void(const std::filesystem::path&)> mayWrite)
    : QWidget(parent),
      mayWrite_(std::move(mayWrite)),
      controls_(new QHBoxLayout),
      filter_(new QLineEdit),
      status_(new QLabel),
      view_(new QTableView),
      shares_(new ShareDelegate(model_, this)),
      totals_(new TotalsRow(*view_)) {
    filter_->setObjectName("filter");
    filter_->setPlaceholderText("Filter");
    filter_->setAccessibleName("Filter");
    filter_->setMaximumWidth(240);
    status_->setObjectName("muted");
    status_->setTextFormat(Qt::PlainText);
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    controls_->setContentsMargins(12, 2, 8, 4);
    controls_->setSpacing(10);
    controls_->addWidget(filter_, 1);
    controls_->addWidget(status_, 1);
    const auto addButton = [&](const QString& text, auto action) {
        auto* button = new QToolButton;
        button->setObjectName("link");
        button->setText(text);
        controls_->addWidget(button);
        connect(button, &QToolButton::clicked, this, action);
    };
    addButton("Copy", [this] { copyCsv(); });
    addButton("Save as CSV…", [this] {
        if (const QString path = QFileDialog::getSaveFileName(this, "Save the table", "table.csv", "CSV (*.csv)");
            !path.isEmpty())
            saveCsv(path);
    });

    view_->setObjectName("table");
    view_->setModel(&model_);
    view_->setItemDelegate(shares_);
    view_->setShowGrid(false);
    view_->setWordWrap(false);
    view_->setTextElideMode(Qt::ElideMiddle);
    view_->setTabKeyNavigation(false);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setDefaultSectionSize(24);
    view_->installEventFilter(this);
    QHeaderView* header = view_->horizontalHeader();
    header->setSectionsClickable(true);
    header->setHighlightSections(false);
    header->setResizeContentsPrecision(60);
    header->setMaximumSectionSize(340);
    header->setSortIndicator(-1, Qt::DescendingOrder);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls_);
    layout->addWidget(view_);
    layout->addWidget(totals_);
    setFocusProxy(view_);

    connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder order) {
        if (isQuiet_) return;
        sorting_ = {static_cast<std::size_t>(column), order == Qt::DescendingOrder};
        refresh();
    });
    connect(filter_, &QLineEdit::textChanged, this, &TableView::refresh);
    connect(&model_, &QAbstractItemModel::modelReset, this, &TableView::orderColumns);
    connect(&model_, &QAbstractItemModel::modelReset, this, &TableView::fitColumns);
    connect(&model_, &QAbstractItemModel::rowsInserted, this, &TableView::fitColumns);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &TableView::selectionChanged);
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid() && !isQuiet_) Q_EMIT rowChosen(model_.rows()[static_cast<std::size_t>(index.row())]);
    });
    connect(view_, &QTableView::clicked, this, [this](const QModelIndex& index) {
        Q_EMIT cellClicked(model_.rows()[static_cast<std::size_t>(index.row())],
                           static_cast<std::size_t>(index.column()));
    });
    connect(view_, &QTableView::activated, this, [this](const QModelIndex& index) {
        Q_EMIT rowActivated(model_.rows()[static_cast<std::size_t>(index.row())]);
    });
    addRowMenus(*view_, [this](QMenu& menu, const QModelIndex& index) {
        Q_EMIT menuWanted(&menu, model_.rows()[static_cast<std::size_t>(index.row())]);
        menu.addSeparator();
        addCopying(menu, "Copy this cell", index.data().toString());
        menu.addAction("Copy as CSV", this, &TableView::copyCsv);
    });
    connect(&job_, &Job::failed, status_, &QLabel::setText);
}

void TableView::addControl(QWidget* control) {
    controls_->insertWidget(controls_->indexOf(filter_), control);
}

void TableView::setFilter(const QString& filter) {
    filter_->setText(filter);
}

void TableView::showRow(std::size_t row) {
    const QScopedValueRollback quiet(isQuiet_, true);
    const auto position = std::ranges::find(model_.rows(), row) - model_.rows().begin();
    view_->setCurrentIndex(model_.index(static_cast<int>(position), 0));
}

void TableView::step(int direction) {
    const int count = model_.rowCount({});
    if (count == 0) return;
    const int current = view_->currentIndex().isValid() ? view_->currentIndex().row() : direction > 0 ? -1 : 0;
    view_->setCurrentIndex(model_.index((current + direction + count) % count, 0));
}

void TableView::setSource(std::function<Table()> make, std::function<void()> shown) {
    make_ = std::move(make);
    onShown_ = std::move(shown);
    refresh();
}

void TableView::refresh() {
    if (!make_) return;
    job_.start([this, make = make_, filter = filter_->text().toStdString(),
                sorting = sorting_](const Progress& progress) -> std::function<void()> {
        const auto made = std::make_shared<Arrangement>();
        made->table = make();
        const Table& table = made->table;
        made->sorting = sorting.value_or(Sorting{table.lead.value_or(SIZE_MAX)});
        made->rows = table.arrange(filter, made->sorting.column, made->sorting.descending, progress);
        made->wholes = table.wholes(progress);
        if (!table.wholeRow)
            made->totals = made->rows.size() == table.rowCount ? made->wholes : table.sums(made->rows, progress);
        return [this, made] { adopt(*made); };
    });
}

void TableView::adopt(Arrangement& arranged) {
    const QScopedValueRollback quiet(isQuiet_, true);
    const auto [column, descending] = arranged.sorting;
    const bool isSorted = column < arranged.table.columns.size();
    const std::size_t featured = isSorted && arranged.wholes[column] ? column : arranged.table.lead.value_or(SIZE_MAX);
    const std::vector<std::size_t> selected = selectedRows();
    status_->setText(plainLine(arranged.summary()));
    status_->setToolTip("<p>" + html(printable(arranged.summary())) + "</p>");
    totals_->setSums(arranged.table, arranged.totals);
    shares_->setWholes(std::move(arranged.wholes), featured);
    if (onShown_) onShown_();
    model_.markSorted(column, descending);
    model_.show(std::move(arranged.table), std::move(arranged.rows));
    view_->horizontalHeader()->setSortIndicator(isSorted ? static_cast<int>(column) : -1,
                                                descending ? Qt::DescendingOrder : Qt::AscendingOrder);
    if (std::exchange(fittedFor_, column) != column) fitColumns();
    // Other sizes, or another order, may have moved what was selected.
    if (!selected.empty() && selectedRows() != selected && selectedRows().size() == selected.size())
        showRow(selected.front());
}

/// The drawer is too narrow for all the columns, so those that matter come right after the names.
void TableView::orderColumns() {
    const Table& table = model_.table();
    std::vector<std::size_t> order{0};
    if (table.lead) order.push_back(*table.lead);
    order.insert(order.end(), table.promoted.begin(), table.promoted.end());
    for (std::size_t column = 1; column < table.columns.size(); ++column) {
        if (std::ranges::count(order, column) == 0) order.push_back(column);
    }
    QHeaderView* header = view_->horizontalHeader();
    for (int place = 0; const std::size_t column : order)
        header->moveSection(header->visualIndex(static_cast<int>(column)), place++);
}

void TableView::fitColumns() {
    constexpr int kRoomForNames = 220;
    view_->resizeColumnsToContents();
    const int widestText = std::max(kRoomForNames, width() / 3);
    for (int column = 0; const Table::Column& each : model_.table().columns) {
        const int wanted = std::max(view_->columnWidth(column), totals_->widthFor(column));
        const bool givesWay = !each.isNumeric() && model_.table().lead;
        view_->setColumnWidth(column++, givesWay ? std::min(wanted, widestText) : wanted);
    }
}

std::vector<std::size_t> TableView::selectedRows() const {
    std::vector<std::size_t> rows;
    for (const QItemSelectionRange& range : view_->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row)
            rows.push_back(model_.rows()[static_cast<std::size_t>(row)]);
    }
    return rows;
}

void TableView::copyCsv() const {
    const std::vector<std::size_t> selected = selectedRows();
    std::string text;
    model_.table().writeCsv(selected.size() > 1 ? selected : model_.rows(),
                            [&](std::string_view part) { text += part; });
    QGuiApplication::clipboard()->setText(qt(text));
}

void TableView::saveCsv(const QString& path) {
    try {
        mayWrite_(path.toStdString());
        writeAtomically(path.toStdString(),
                        [&](const ByteSink& sink) { model_.table().writeCsv(model_.rows(), sink); });
        status_->setText("Saved " + path);
    } catch (const Error& error) {
        status_->setText("Not saved: " + qt(printable(error.what())));
    }
}

bool TableView::eventFilter(QObject* watched, QEvent* event) {
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (!isKey || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        return QWidget::eventFilter(watched, event);
    if (event->type() == QEvent::KeyPress) copyCsv();
    event->accept(); // before the window's "Copy name" gets it
    return true;
}

} // namespace shapescope
