#pragma once

#include "core/compare/weight_table.h"
#include "ui/panels/table_view.h"

namespace shapescope {

/// The tensors of two files without a graph, side by side.
class WeightDifferences : public TableView {
    Q_OBJECT

public:
    using TableView::TableView;

    void setWeights(std::shared_ptr<const WeightTable> weights);
    void showPair(const Both<ValueId>& values);
    /// The tensors of a row.
    Both<ValueId> pairAt(std::size_t row) const { return weights_->values.at(row); }

private:
    std::shared_ptr<const WeightTable> weights_; ///< those on show
};

} // namespace shapescope
