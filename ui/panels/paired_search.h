#pragma once

#include "core/compare/matching.h"
#include "ui/panels/search_panel.h"

namespace shapescope {

/// One search over two models. Stepping goes through the first one's results, and then through the second's.
class PairedSearch : public QWidget {
    Q_OBJECT

public:
    /// It takes both panels.
    explicit PairedSearch(const Both<SearchPanel*>& panels);

    void setQuery(const QString& query);
    void step(int direction);

Q_SIGNALS:
    /// Just before a result is revealed.
    void picked(std::size_t side);

private:
    Both<SearchPanel*> panels_;
    std::optional<std::size_t> side_; ///< of the result that was last picked
    int pendingStep_ = 0;
};

} // namespace shapescope
