#include "core/analysis/table.h"

#include <algorithm>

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

} // namespace

std::string Table::shown(std::size_t row, std::size_t column) const {
    const Cell held = cell(row, column);
    if (!columns[column].isNumeric()) return printable(shortened(held.text, 300));
    return !held.number                                  ? "?"
           : columns[column].kind == Column::Kind::Bytes ? humanBytes(*held.number)
                                                         : withThousands(*held.number);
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

void Table::writeCsv(std::span<const std::size_t> rows, const ByteSink& sink) const {
    std::vector<std::string> fields;
    for (const Column& column : columns) fields.push_back(csvField(column.title));
    sink(joined(fields, ",") + "\r\n");
    for (const std::size_t row : rows) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const Cell held = cell(row, column);
            fields[column] = held.number ? std::to_string(*held.number) : csvField(held.text);
        }
        sink(joined(fields, ",") + "\r\n");
    }
}

} // namespace shapescope
