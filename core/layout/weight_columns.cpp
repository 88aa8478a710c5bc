#include "core/layout/weight_columns.h"

#include <algorithm>

#include "core/weights/quantisation.h"

namespace shapescope {
namespace {

Table::Column sparseColumn(std::string title, Table::Column::Kind kind, std::string key = {}) {
    return {.title = std::move(title), .kind = kind, .isSparse = true, .key = std::move(key)};
}

/// Shows the columns from `first` on before the others.
void leadWith(Table& table, std::size_t lead, std::size_t first) {
    table.lead = lead;
    for (std::size_t column = first; column < table.columns.size(); ++column) {
        if (column != lead) table.promoted.push_back(column);
    }
}

} // namespace

void addScalingColumns(CostTable& tensors, const std::shared_ptr<const Document>& document) {
    const auto scaling = [document](ValueId id) { return scalingOf(document->model(), document->inference(), id); };
    if (std::ranges::none_of(document->model().values.ids(), [&](ValueId id) { return scaling(id).has_value(); }))
        return;
    tensors.table.append({{"Scale", Table::Column::Kind::Code}, {"Zero point", Table::Column::Kind::Code}},
                         [scaling, targets = tensors.targets](std::size_t row, std::size_t column) -> Table::Cell {
                             const std::optional<Scaling> found = scaling(targets[row].value);
                             if (!found) return std::string();
                             return column == 0 ? found->scaleText() : found->zeroPointText();
                         });
}

void addHealthColumns(CostTable& weights, const std::shared_ptr<const WeightHealth>& health) {
    using enum Table::Column::Kind;
    const auto cell = [health, targets = weights.targets](std::size_t row, std::size_t column) -> Table::Cell {
        const auto entry = health->find(targets[row].value);
        if (entry == health->end()) return MaybeInt();
        const TensorHealth& found = entry->second;
        const std::array counts{found.nans, found.infinities, found.overflows, found.zeroChannels};
        if (column == counts.size() + 2) return found.isAllZero() ? "all zero" : found.problem;
        if (!found.problem.empty()) return MaybeInt();
        if (column < counts.size()) return MaybeInt(counts.at(column));
        return Table::Cell::ofDouble(column == counts.size() ? found.largest : found.peakRatio());
    };
    const std::size_t first = weights.table.columns.size();
    weights.table.append({sparseColumn("NaN", Count),
                          sparseColumn("Infinite", Count),
                          sparseColumn("Past float16", Count),
                          sparseColumn("Zero channels", Count),
                          sparseColumn("Largest", Double),
                          sparseColumn("Peak to RMS", Double),
                          {"Remark"}},
                         cell);
    const auto anyHas = [&](Int TensorHealth::*count) {
        return std::ranges::any_of(*health, [&](const auto& each) { return each.second.*count > 0; });
    };
    const std::array counts{&TensorHealth::nans, &TensorHealth::infinities, &TensorHealth::overflows,
                            &TensorHealth::zeroChannels};
    const auto worst = static_cast<std::size_t>(std::ranges::find_if(counts, anyHas) - counts.begin());
    leadWith(weights.table, first + (worst < counts.size() ? worst : counts.size() + 1), first);
}

void addErrorColumns(CostTable& weights, const std::shared_ptr<const WeightErrors>& errors) {
    using enum Table::Column::Kind;
    const auto cell = [errors, targets = weights.targets](std::size_t row, std::size_t column) -> Table::Cell {
        const auto entry = errors->find(targets[row].value);
        if (entry == errors->end()) return MaybeInt();
        const WeightError& error = entry->second;
        const std::array figures{error.relative(), error.decibels(), error.largest};
        if (column == figures.size()) return error.reference;
        if (column > figures.size())
            return !error.problem.empty() ? error.problem : error.isByName ? "name" : "shape and order";
        return error.problem.empty() ? Table::Cell::ofDouble(figures.at(column)) : MaybeInt();
    };
    const std::size_t first = weights.table.columns.size();
    weights.table.append({sparseColumn("Relative error", Double),
                          sparseColumn("Signal to noise (dB)", Double, "signal_to_noise_db"),
                          sparseColumn("Largest difference", Double),
                          {"Reference"},
                          {"Paired by"}},
                         cell);
    leadWith(weights.table, first, first);
}

} // namespace shapescope
