#include "ui/panels/search_panel.h"

#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "ui/canvas/context_menu.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr int kResultHeight = 40;

class ResultDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, option.palette.highlight());
        const QRect area = option.rect.adjusted(12, 4, -8, -4);
        // The end of a name says most.
        painter->setFont(option.font);
        painter->setPen(option.palette.text().color());
        painter->drawText(area, Qt::AlignTop,
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideLeft, area.width()));
        painter->setFont(fontFor(Font::Small));
        painter->setPen(option.palette.placeholderText().color());
        painter->drawText(area, Qt::AlignBottom,
                          painter->fontMetrics().elidedText(index.data(ResultsModel::kDetailRole).toString(),
                                                            Qt::ElideRight, area.width()));
    }
};

} // namespace

// A table, because a list or a tree visits every row each time that the results change.
SearchPanel::SearchPanel(const ShownModel& shown, Navigation& navigation, QWidget* parent)
    : QWidget(parent), shown_(shown), navigation_(navigation), summary_(new QLabel(this)), list_(new QTableView(this)) {
    summary_->setObjectName("muted");
    summary_->setTextFormat(Qt::PlainText);
    summary_->setWordWrap(true);
    summary_->setContentsMargins(12, 6, 8, 2);
    list_->setObjectName("results");
    list_->setModel(&model_);
    list_->setItemDelegate(new ResultDelegate(list_));
    list_->setShowGrid(false);
    list_->setTabKeyNavigation(false);
    list_->setSelectionMode(QAbstractItemView::SingleSelection);
    list_->horizontalHeader()->hide();
    list_->horizontalHeader()->setStretchLastSection(true);
    list_->verticalHeader()->hide();
    list_->verticalHeader()->setDefaultSectionSize(kResultHeight);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(summary_);
    layout->addWidget(list_);

    const auto reveal = [this](const QModelIndex& index) {
        if (!index.isValid()) return;
        Q_EMIT picked();
        navigation_.reveal({model_.hitAt(index.row()).node, model_.hitAt(index.row()).value});
    };
    connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, reveal);
    connect(list_, &QAbstractItemView::clicked, this, reveal);
    addRowMenus(*list_, [this](QMenu& menu, const QModelIndex& index) {
        navigation_.fillMenu(menu, {{model_.hitAt(index.row()).node, model_.hitAt(index.row()).value}});
    });
    connect(&job_, &Job::failed, this, [this](const QString& cause) { showHits({}, cause); });
    connect(&shown, &ShownModel::documentChanged, this, [this] {
        index_ = std::async(std::launch::deferred, [model = shown_.document().sharedModel()] {
            return std::make_shared<const SearchIndex>(*model);
        });
        showHits({}, {}); // the old ones point into the old model
        run();
    });
}

void SearchPanel::setQuery(const QString& query) {
    if (std::exchange(query_, query) != query) run();
}

void SearchPanel::run() {
    if (!shown_.isLoaded() || query_.trimmed().isEmpty()) return job_.cancel();
    job_.start([this, index = index_, document = shown_.sharedDocument(), names = shown_.names(),
                query = query_.toStdString()](const Progress& progress) -> std::function<void()> {
        auto hits = std::make_shared<std::vector<SearchHit>>(
            search(document->model(), *index.get(), document->inference(), names, query, progress));
        return [this, hits] {
            const QString summary =
                hits->empty() ? "Nothing matches. Try a name, op:Conv, dtype:f16, dim:seq, re:^input, a or b, not a."
                              : qt(counted(std::ssize(*hits), "result"));
            showHits(std::move(*hits), summary);
        };
    });
}

void SearchPanel::showHits(std::vector<SearchHit> hits, const QString& summary) {
    model_.setHits(shown_.sharedDocument(), shown_.names(), std::move(hits));
    summary_->setText(summary);
    if (pendingStep_ != 0) step(std::exchange(pendingStep_, 0));
    Q_EMIT resultsChanged();
}

void SearchPanel::step(int direction) {
    if (job_.isRunning()) {
        pendingStep_ = direction;
    } else if (!stepWithin(direction)) {
        stepWithin(direction); // from the other end
    }
}

bool SearchPanel::stepWithin(int direction) {
    const QModelIndex current = list_->currentIndex();
    const int from = current.isValid() ? current.row() : direction > 0 ? -1 : model_.rowCount({});
    const QModelIndex next = model_.index(from + direction);
    list_->setCurrentIndex(next);
    return next.isValid();
}

} // namespace shapescope
