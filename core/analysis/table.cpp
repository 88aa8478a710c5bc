#include "core/analysis/table.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/text.h"

namespace shapescope {
namespace {

std::string csvField(std::string_view text) {
    std::string field = printable(text);
    if (const std::string_view start = trimmed(field);
        !start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos)
        field = '\'' + printable(text);
    if (field.find_first_of(",;\"") == std::string::npos) return field;
    std::string quoted = "\"";
    for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

double doubleIn(Int number) {
    return std::copysign(std::bit_cast<double>(std::abs(number)), static_cast<double>(number));
}

std::string exactNumber(const Table::Column& column, Int number) {
    constexpr double kLargestWritten = 1.797e308;
    if (column.kind == Table::Column::Kind::Double)
        return fmt::format("{:.9g}", std::clamp(doubleIn(number), -kLargestWritten, kLargestWritten));
    if (column.kind == Table::Column::Kind::Real && number == kMaxInt) return "1.797e308"; // JSON has no infinity
    return column.step == 1 ? std::to_string(number)
                            : fmt::format("{:.12g}", static_cast<double>(number) * column.step);
}

std::string keyOf(const Table::Column& column) {
    if (!column.key.empty()) return column.key;
    std::string key = asciiLower(column.title);
    std::ranges::replace_if(
        key, [](char c) { return c == ' ' || c == '-'; }, '_');
    return key;
}

std::string jsonText(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

} // namespace

Table::Cell Table::Cell::ofDouble(double real) {
    if (std::isnan(real)) return MaybeInt();
    const auto bits = std::bit_cast<Int>(std::abs(real));
    return MaybeInt(real < 0 ? -bits : bits);
}

void Table::append(const std::vector<Column>& more, std::function<Cell(std::size_t row, std::size_t column)> cellOf) {
    cell = [before = std::move(cell), after = std::move(cellOf), first = columns.size()](std::size_t row,
                                                                                         std::size_t column) {
        return column < first ? before(row, column) : after(row, column - first);
    };
    columns.insert(columns.end(), more.begin(), more.end());
}

std::string Table::Column::text(Int number) const {
    if (kind == Kind::Double) return fmt::format("{:.3g}", doubleIn(number));
    if (kind == Kind::Nanoseconds) return humanTime(number);
    if (kind == Kind::Real) return humanReal(number, step);
    if (kind == Kind::MacsPerSecond) return humanMacs(number) + "/s";
    if (kind == Kind::Bytes) return humanBytes(number);
    return kind == Kind::Macs && number != 0 ? humanMacs(number) : withThousands(number);
}

std::string Table::shown(std::size_t row, std::size_t column) const {
    const Cell held = cell(row, column);
    if (!columns[column].isNumeric()) return printable(shortened(held.text, 300));
    if (held.number) return columns[column].text(*held.number);
    return columns[column].isSparse ? "" : "?";
}

std::vector<std::size_t> Table::arrange(std::string_view filter, std::size_t column, bool descending,
                                        const Progress& progress) const {
    const std::string lower = asciiLower(filter);
    const std::vector<std::string_view> words = split(trimmed(lower), ' ');
    std::vector<std::pair<Cell, std::size_t>> kept;
    for (std::size_t row = 0; row < rowCount; ++row) {
        if (row % 1024 == 0) progress.throwIfCancelled();
        std::string all;
        for (std::size_t each = 0; each < columns.size() && !words.empty(); ++each) {
            if (!columns[each].isNumeric()) all += asciiLower(cell(row, each).text) + '\n';
        }
        if (std::ranges::all_of(words, [&](std::string_view word) { return all.find(word) != std::string::npos; }))
            kept.emplace_back(column < columns.size() ? cell(row, column) : Cell(MaybeInt()), row);
    }
    std::ranges::stable_sort(kept, [&](const auto& x, const auto& y) {
        if (x.first.number.has_value() != y.first.number.has_value()) return x.first.number.has_value();
        const Cell& a = (descending ? y : x).first;
        const Cell& b = (descending ? x : y).first;
        return a.number ? a.number < b.number : naturallyBefore(a.text, b.text);
    });
    std::vector<std::size_t> rows;
    rows.reserve(kept.size());
    for (const auto& entry : kept) rows.push_back(entry.second);
    return rows;
}

std::vector<std::optional<Table::Sum>> Table::sums(std::span<const std::size_t> rows, const Progress& progress) const {
    std::vector<std::optional<Sum>> all(columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (!columns[column].addsUp) continue;
        progress.throwIfCancelled();
        MaybeInt known = 0;
        Int unknownRows = 0;
        Int largest = 0;
        for (const std::size_t row : rows) {
            const MaybeInt number = cell(row, column).number;
            known = checkedAdd(known, number.value_or(0));
            largest = std::max(largest, number.value_or(0));
            if (!number && !columns[column].isSparse) ++unknownRows;
        }
        if (known) all[column] = Sum{*known, unknownRows, largest};
    }
    return all;
}

std::vector<std::optional<Table::Sum>> Table::wholes(const Progress& progress) const {
    std::vector<std::size_t> rows(wholeRow ? 1 : rowCount);
    std::iota(rows.begin(), rows.end(), wholeRow.value_or(0));
    return sums(rows, progress);
}

void Table::writeCsv(std::span<const std::size_t> rows, const ByteSink& sink) const {
    std::vector<std::string> fields;
    for (const Column& column : columns) {
        fields.push_back(csvField(column.title + (column.kind == Column::Kind::Nanoseconds ? " (us)" : "")));
    }
    sink(joined(fields, ",") + "\r\n");
    for (const std::size_t row : rows) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const Cell held = cell(row, column);
            fields[column] = held.number ? exactNumber(columns[column], *held.number) : csvField(held.text);
        }
        sink(joined(fields, ",") + "\r\n");
    }
}

void Table::writeJsonLines(std::span<const std::size_t> rows, const ByteSink& sink) const {
    UniqueNames taken;
    std::vector<std::string> keys;
    for (const Column& column : columns) {
        const std::string key = keyOf(column) + (column.kind == Column::Kind::Nanoseconds ? "_us" : "");
        keys.push_back(jsonText(taken.make(key)) + ": ");
    }
    for (const std::size_t row : rows) {
        std::vector<std::string> fields = keys;
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const Cell held = cell(row, column);
            if (held.number) {
                fields[column] += exactNumber(columns[column], *held.number);
            } else {
                fields[column] += held.text.empty() ? "null" : jsonText(held.text);
            }
        }
        sink("{" + joined(fields, ", ") + "}\n");
    }
}

} // namespace shapescope
