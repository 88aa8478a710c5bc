#pragma once

#include <QWidget>
#include <future>

#include "ui/models/results_model.h"
#include "ui/state/job.h"
#include "ui/state/navigation.h"
#include "ui/state/shown_model.h"

class QLabel;
class QTableView;

namespace shapescope {

/// The results of a search over all of a model's graphs. Picking one reveals it.
class SearchPanel : public QWidget {
    Q_OBJECT

public:
    SearchPanel(const ShownModel& shown, Navigation& navigation, QWidget* parent);

    const QString& query() const { return query_; }
    void setQuery(const QString& query);
    /// Reveals the next result, or the previous one for -1. While the search runs, that waits for its results.
    void step(int direction);
    /// The same, but past either end it lets go of the result and returns false.
    bool stepWithin(int direction);
    bool isSearching() const { return job_.isRunning(); }

Q_SIGNALS:
    void resultsChanged();
    /// Just before a result is revealed.
    void picked();

private:
    void run();
    void showHits(std::vector<SearchHit> hits, const QString& summary);

    const ShownModel& shown_;
    Navigation& navigation_;
    QString query_;
    std::shared_future<std::shared_ptr<const SearchIndex>> index_; ///< made by the first search that needs it
    ResultsModel model_;
    QLabel* summary_;
    QTableView* list_;
    Job job_{this};
    int pendingStep_ = 0;
};

} // namespace shapescope
