#include "ui/panels/paired_search.h"

#include <QLabel>
#include <QVBoxLayout>

namespace shapescope {

PairedSearch::PairedSearch(const Both<SearchPanel*>& panels) : panels_(panels) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (const std::size_t side : {0U, 1U}) {
        auto* heading = new QLabel(side == 0 ? "IN A" : "IN B");
        heading->setObjectName("heading");
        heading->setContentsMargins(12, 8, 12, 0);
        layout->addWidget(heading);
        layout->addWidget(panels.at(side), 1);
        connect(panels.at(side), &SearchPanel::picked, this, [this, side] {
            side_ = side;
            Q_EMIT picked(side);
        });
        connect(panels.at(side), &SearchPanel::resultsChanged, this, [this] {
            if (pendingStep_ != 0) step(std::exchange(pendingStep_, 0));
        });
    }
}

void PairedSearch::setQuery(const QString& query) {
    if (query != panels_[0]->query()) side_.reset();
    for (SearchPanel* panel : panels_) panel->setQuery(query);
}

void PairedSearch::step(int direction) {
    if (std::ranges::any_of(panels_, &SearchPanel::isSearching)) {
        pendingStep_ = direction;
        return;
    }
    const std::size_t from = side_.value_or(direction > 0 ? 0 : 1);
    for (const std::size_t side : {from, 1 - from, from}) {
        if (panels_.at(side)->stepWithin(direction)) return;
    }
}

} // namespace shapescope
