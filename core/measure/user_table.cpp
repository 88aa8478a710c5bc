#include "core/measure/user_table.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/text_file.h"
#include "core/measure/grids.h"
#include "core/measure/measured_metric.h"
#include "core/measure/name_index.h"
#include "core/measure/written_numbers.h"

// The model's own names show how to read the file. The right separator is the one that leaves most cells that name a
// node, the column with those is the key, and the titles are in the last full row before the first of them.

namespace shapescope {
namespace {

using GridRow = std::vector<std::string>;

std::string_view cellOf(const GridRow& row, std::size_t column) {
    return column < row.size() ? trimmed(row[column]) : std::string_view();
}

class KeyFinder {
public:
    explicit KeyFinder(const Model& model) : names_(model) {
        const auto add = [&](std::string_view name, NodeId node) {
            const auto [entry, isNew] = byLowerCase_.emplace(asciiLower(name), node);
            if (!isNew && entry->second != node) entry->second = {};
        };
        for (const NodeId id : model.nodes.ids()) add(model.nodes[id].name, id);
        for (const Value& value : model.values) {
            if (value.producer) add(value.label(), value.producer);
        }
    }

    NodeId operator()(std::string_view key) const {
        if (key.starts_with('\'') && !names_.nodeOrProducer(key)) key.remove_prefix(1); // as CSV has it before a sign
        if (const NodeId exact = names_.nodeOrProducer(key)) return exact;
        const auto found = byLowerCase_.find(asciiLower(key));
        return found == byLowerCase_.end() ? NodeId() : found->second;
    }

private:
    NameIndex names_;
    std::unordered_map<std::string, NodeId> byLowerCase_; ///< empty where only the case tells two apart
};

struct KeyedGrid {
    TextGrid grid = {};
    std::size_t keyColumn = 0;
    std::size_t matches = 0; ///< of different nodes, in rows with more than their key
};

KeyedGrid keyed(TextGrid grid, const KeyFinder& find) {
    std::map<std::size_t, std::set<NodeId>> named;
    for (const GridRow& row : grid.rows) {
        for (std::size_t column = 0; column < row.size() && row.size() > 1; ++column) {
            if (const NodeId node = find(cellOf(row, column))) named[column].insert(node);
        }
    }
    KeyedGrid result{std::move(grid)};
    for (const auto& [column, nodes] : named) {
        if (nodes.size() <= result.matches) continue;
        result.keyColumn = column;
        result.matches = nodes.size();
    }
    return result;
}

KeyedGrid bestReading(std::string_view text, const KeyFinder& find) {
    KeyedGrid best;
    const auto consider = [&](TextGrid grid) {
        if (KeyedGrid reading = keyed(std::move(grid), find); reading.matches > best.matches) best = std::move(reading);
    };
    if (trimmed(text).starts_with('{') || trimmed(text).starts_with('[')) {
        const TextGrid grid = gridOfJson(text);
        consider(grid);
        consider(transposed(grid));
    } else {
        for (const char separator : {'\t', ';', ',', '|'}) consider(gridOfCsv(text, separator));
    }
    if (best.matches == 0)
        throw Error(
            "it is no profile that Shapescope reads, and no table in which a row names a node or a tensor of this "
            "model");
    return best;
}

/// Of a title such as "time_us" or "Latency (ms)": the nanoseconds of its unit, and the title without that.
std::optional<std::pair<double, std::string>> timeUnitOf(const std::string& title) {
    static const std::map<std::string, double> kUnits{{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    const std::size_t end = title.find_last_not_of(")]");
    const std::size_t start = title.find_last_of(" _([", end);
    if (start == std::string::npos || title.find_last_not_of(" _([", start) == std::string::npos) return std::nullopt;
    const auto unit = kUnits.find(asciiLower(title.substr(start + 1, end - start)));
    if (unit == kUnits.end() || (unit->first == "s" && title[start] != '(' && title[start] != '[')) return std::nullopt;
    return std::pair(unit->second, title.substr(0, title.find_last_not_of(" _([", start) + 1));
}

class UserTable {
public:
    UserTable(KeyedGrid reading, const KeyFinder& find)
        : rows_(std::move(reading.grid.rows)), separator_(reading.grid.separator), key_(reading.keyColumn) {
        const auto isData = [&](const GridRow& row) { return row.size() > 1 && find(cellOf(row, key_)); };
        first_ = static_cast<std::size_t>(std::ranges::find_if(rows_, isData) - rows_.begin());
        findTitles();
        std::map<NodeId, std::size_t> rowOf;
        for (std::size_t row = first_; row < rows_.size(); ++row) {
            const bool isTotal =
                hasWord("total totals sum", asciiLower(cellOf(rows_[row], key_))) && !isData(rows_[row]);
            if (rows_[row] == titles_ || isTotal) rows_[row].clear();
            const NodeId node = nodes_.emplace_back(find(cellOf(rows_[row], key_)));
            width_ = std::max(width_, rows_[row].size());
            if (!node) continue;
            const auto [earlier, isNew] = rowOf.emplace(node, row);
            if (!isNew && cellOf(rows_[earlier->second], key_) == cellOf(rows_[row], key_))
                throw Error(fmt::format("{} has more than one row; keep one, or add them up",
                                        shortened(cellOf(rows_[row], key_), 80)));
        }
        if (!titles_.empty() && separator_ == ',') refuseSplitNumbers();
        for (std::size_t column = 0; column < titles_.size(); ++column) moveUnitToTitle(column);
        mark_ = separator_ == 0 ? '.' : findDecimalMark();
    }

    void addTo(Measurements& all) {
        constexpr std::size_t kMostUserMetrics = 64;
        std::map<std::size_t, Measurements::Leftover> leftovers;
        std::vector<std::string> names;
        for (std::size_t column = 0; column < width_; ++column) {
            const MetricPtr metric = column == key_ ? nullptr : metricOf(column, leftovers);
            if (!metric) continue;
            if (names.size() == kMostUserMetrics) throw Error("a table may have at most 64 columns of numbers");
            names.push_back(metric->name);
            all.metrics.push_back(metric);
        }
        if (names.empty()) throw Error("the table has no column of numbers");
        const auto placed = std::ranges::count_if(nodes_, [](NodeId node) { return static_cast<bool>(node); });
        std::string summary = fmt::format("{}, for {}", listed(names, 3), counted(placed, "node"));
        if (!leftovers.empty()) summary += fmt::format("; {} without a node", counted(std::ssize(leftovers), "row"));
        all.summaries.push_back(summary + ".");
        for (auto& [row, leftover] : leftovers) all.leftovers.push_back(std::move(leftover));
    }

private:
    static bool isNumber(std::string_view text) { return writtenNumber(text, '.') || writtenNumber(text, ','); }

    /// Rows of unknown names may come before the first known one.
    void findTitles() {
        const auto isFilled = [](const std::string& cell) { return !trimmed(cell).empty(); };
        for (std::size_t row = first_; row-- > 0;) {
            const bool hasNumber = std::ranges::any_of(rows_[row], isNumber) && (separator_ != 0 || row > 0);
            if (hasNumber && rows_[row].size() == rows_[first_].size() && !cellOf(rows_[row], key_).empty()) {
                first_ = row;
            } else if (rows_[row].size() > 1 && std::any_of(rows_[row].begin() + 1, rows_[row].end(), isFilled)) {
                return takeTitles(row);
            }
        }
    }

    /// A row without a key, below one that has a title for it, holds units.
    void takeTitles(std::size_t row) {
        const bool holdsUnits = row > 0 && cellOf(rows_[row], key_).empty() &&
                                rows_[row - 1].size() == rows_[row].size() &&
                                std::ranges::none_of(rows_[row - 1], &std::string::empty);
        titles_ = rows_[holdsUnits ? row - 1 : row];
        for (std::size_t column = 0; holdsUnits && column < titles_.size(); ++column)
            addUnit(column, cellOf(rows_[row], column));
    }

    void addUnit(std::size_t column, std::string_view unit) {
        if (unit.empty() || timeUnitOf(titles_[column])) return;
        titles_[column] +=
            unit.starts_with('(') || unit.starts_with('[') ? fmt::format(" {}", unit) : fmt::format(" ({})", unit);
    }

    /// If each cell of a column is a number with the same unit, as in "1.5 ms".
    void moveUnitToTitle(std::size_t column) {
        std::set<std::string> units;
        std::vector<std::string*> cells;
        for (GridRow& row : std::span(rows_).subspan(first_)) {
            const std::string_view text = cellOf(row, column);
            if (meansNoNumber(text)) continue;
            const std::size_t end = text.find_last_of("0123456789") + 1;
            if (column == key_ || !isNumber(text.substr(0, end))) return;
            units.emplace(trimmed(text.substr(end)));
            cells.push_back(&row[column]);
        }
        if (units.size() > 1 && !units.contains("")) {
            throw Error(fmt::format("the column {} has several units: {}", shortened(titles_[column], 60),
                                    listed({units.begin(), units.end()}, 3)));
        }
        if (units.size() != 1 || units.contains("")) return;
        addUnit(column, *units.begin());
        for (std::string* cell : cells) cell->resize(cell->find_last_of("0123456789") + 1);
    }

    void refuseSplitNumbers() const {
        for (const GridRow& row : std::span(rows_).subspan(first_)) {
            if (cellOf(row, titles_.size()).empty()) continue;
            throw Error(
                fmt::format("the row of {} has more cells than there are titles; a number with a comma needs quotes",
                            shortened(cellOf(row, key_), 80)));
        }
    }

    char findDecimalMark() const {
        std::map<char, std::string_view> shownBy;
        std::string_view doubtful;
        for (const GridRow& row : std::span(rows_).subspan(first_)) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                if (column == key_) continue;
                shownBy.emplace(decimalMarkOf(row[column]), row[column]);
                if (doubtful.empty() && dependsOnMark(row[column])) doubtful = row[column];
            }
        }
        if (shownBy.contains('.') && shownBy.contains(','))
            throw Error(fmt::format("the numbers {} and {} have different decimal marks", shownBy['.'], shownBy[',']));
        if (shownBy.contains(',')) return ',';
        // Commas only separate cells where they are not the decimal mark.
        if (shownBy.contains('.') || doubtful.empty() || separator_ == ',') return '.';
        if (separator_ == ';' && doubtful.find(',') != std::string_view::npos) return ',';
        if (separator_ != ';' && doubtful.find('.') != std::string_view::npos) return '.';
        throw Error(
            fmt::format("{} may have a decimal mark or a mark for thousands; save the table without marks for "
                        "thousands, and with more or fewer than three decimals",
                        doubtful));
    }

    /// By row. Empty for a column of texts.
    std::map<std::size_t, double> numbersOf(std::size_t column) const {
        std::map<std::size_t, double> numbers;
        std::vector<std::size_t> unreadable;
        for (std::size_t row = first_; row < rows_.size(); ++row) {
            const std::string_view text = cellOf(rows_[row], column);
            if (const std::optional<double> number = writtenNumber(text, mark_)) {
                numbers[row] = *number;
            } else if (!meansNoNumber(text) && nodes_[row - first_]) {
                unreadable.push_back(row);
            }
        }
        if (unreadable.empty()) return numbers;
        if (unreadable.size() >= numbers.size()) return {};
        const GridRow& row = rows_[unreadable.front()];
        throw Error(fmt::format("in the row of {}, \"{}\" is no number", shortened(cellOf(row, key_), 80),
                                shortened(cellOf(row, column), 40)));
    }

    MetricPtr metricOf(std::size_t column, std::map<std::size_t, Measurements::Leftover>& leftovers) const {
        constexpr double kLongestTime = 1e13;
        const std::map<std::size_t, double> numbers = numbersOf(column);
        std::string title(cellOf(titles_, column));
        const bool isRowNumber = title.empty() && !titles_.empty();
        if (numbers.empty() || isRowNumber) return nullptr;
        if (title.empty()) title = fmt::format("Column {}", column + 1);
        double largest = 0;
        for (const auto& [row, number] : numbers) largest = std::max(largest, std::abs(number));
        const auto time = timeUnitOf(title);
        const bool isTime = time && largest * time->first <= kLongestTime;
        const double step = isTime ? 1 / time->first : stepFor(largest);
        NodeAmounts amounts;
        for (const auto& [row, number] : numbers) {
            if (const NodeId node = nodes_[row - first_]) amounts[node] += std::llround(number / step);
        }
        if (amounts.empty()) return nullptr;
        Metric made =
            measuredMetric(shortened(isTime ? time->second : title, 60),
                           isTime ? Metric::Quantity::Nanoseconds : Metric::Quantity::Real, std::move(amounts));
        made.step = step;
        auto metric = std::make_shared<const Metric>(std::move(made));
        for (const auto& [row, number] : numbers) {
            if (nodes_[row - first_]) continue;
            leftovers[row].name = cellOf(rows_[row], key_);
            leftovers[row].amounts[metric] = std::llround(number / step);
        }
        return metric;
    }

    std::vector<GridRow> rows_;
    char separator_;
    std::size_t key_;
    std::size_t first_ = 0; ///< of the rows with figures
    std::size_t width_ = 0;
    GridRow titles_;
    std::vector<NodeId> nodes_; ///< of each row from the first on
    char mark_ = '.';
};

} // namespace

void addUserTable(const Model& model, std::string_view bytes, Measurements& all) {
    constexpr Int kMostTableBytes = Int{64} << 20;
    const KeyFinder find(model);
    UserTable(bestReading(decodedText(bytes, kMostTableBytes, "a table"), find), find).addTo(all);
}

} // namespace shapescope
