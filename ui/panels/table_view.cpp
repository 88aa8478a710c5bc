#include "ui/panels/table_view.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

TableView::TableView(QWidget* parent, std::function<void(const std::filesystem::path&)> mayWrite)
    : QWidget(parent),
      mayWrite_(std::move(mayWrite)),
      controls_(new QHBoxLayout),
      filter_(new QLineEdit),
      status_(new QLabel),
      view_(new QTableView) {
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
    header->setSortIndicatorShown(true);
    header->setResizeContentsPrecision(60);
    header->setMaximumSectionSize(340);
    clearSorting();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls_);
    layout->addWidget(view_);
    setFocusProxy(view_);

    connect(header, &QHeaderView::sortIndicatorChanged, this, &TableView::refresh);
    connect(filter_, &QLineEdit::textChanged, this, &TableView::refresh);
    connect(&model_, &QAbstractItemModel::modelReset, view_, &QTableView::resizeColumnsToContents);
    connect(&model_, &QAbstractItemModel::rowsInserted, view_, &QTableView::resizeColumnsToContents);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &TableView::selectionChanged);
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid()) Q_EMIT rowChosen(model_.rows()[static_cast<std::size_t>(index.row())]);
    });
    connect(view_, &QTableView::activated, this, [this](const QModelIndex& index) {
        Q_EMIT rowActivated(model_.rows()[static_cast<std::size_t>(index.row())]);
    });
    connect(&job_, &Job::failed, status_, &QLabel::setText);
}

void TableView::addControl(QWidget* control) {
    controls_->insertWidget(controls_->indexOf(filter_), control);
}

void TableView::clearSorting() {
    view_->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
}

void TableView::setSource(std::function<Table()> make, std::function<void()> shown) {
    make_ = std::move(make);
    onShown_ = std::move(shown);
    refresh();
}

void TableView::refresh() {
    if (!make_) return;
    const QHeaderView* header = view_->horizontalHeader();
    job_.start([this, make = make_, filter = filter_->text().toStdString(),
                column = static_cast<std::size_t>(header->sortIndicatorSection()),
                descending = header->sortIndicatorOrder() ==
                             Qt::DescendingOrder](const Progress& progress) -> std::function<void()> {
        auto table = std::make_shared<Table>(make());
        auto rows = std::make_shared<std::vector<std::size_t>>(table->arrange(filter, column, descending, progress));
        return [this, table, rows] {
            const std::string all = counted(static_cast<Int>(table->rowCount), "row");
            status_->setText(
                qt(rows->size() == table->rowCount ? all : withThousands(std::ssize(*rows)) + " of " + all));
            if (onShown_) onShown_();
            model_.show(std::move(*table), std::move(*rows));
        };
    });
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
