#include "core/measure/grids.h"

#include <csv.h>
#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/json_file.h"

namespace shapescope {
namespace {

void checkCellCount(std::size_t cells) {
    if (std::cmp_greater(cells, kMostGridCells))
        throw Error("a table may have at most " + withThousands(kMostGridCells) + " cells");
}

struct CsvRows {
    TextGrid grid;
    std::vector<std::string> present = {};
    std::size_t cells = 0;

    static void addCell(void* text, std::size_t size, void* rows) {
        auto& self = *static_cast<CsvRows*>(rows);
        self.present.emplace_back(size == 0 ? std::string_view()
                                            : std::string_view(static_cast<const char*>(text), size));
        self.cells += 1;
    }
    static void endRow(int /*terminator*/, void* rows) {
        auto& self = *static_cast<CsvRows*>(rows);
        self.grid.rows.push_back(std::exchange(self.present, {}));
    }
};

class RecordGrid {
public:
    RecordGrid() { grid_.rows.push_back({"name"}); }

    void add(const std::string& name, const Json& record) {
        grid_.rows.push_back({name});
        if (!record.is_object()) return put("value", record);
        for (const auto& [title, value] : record.items()) put(title, value);
    }

    TextGrid take() { return std::move(grid_); }

private:
    void put(const std::string& title, const Json& value) {
        if (!value.is_number() && !value.is_string()) return;
        const auto [column, isNew] = columns_.try_emplace(title, grid_.rows.front().size());
        if (isNew) grid_.rows.front().push_back(title);
        checkCellCount(grid_.rows.size() * grid_.rows.front().size());
        std::vector<std::string>& row = grid_.rows.back();
        row.resize(std::max(row.size(), column->second + 1));
        row[column->second] = value.is_string() ? value.get<std::string>() : value.dump();
    }

    TextGrid grid_;
    std::map<std::string, std::size_t> columns_;
};

bool holdsResults(const Json& value) {
    return value.is_object() && value.contains("results") && value["results"].is_object();
}

} // namespace

TextGrid gridOfCsv(std::string_view text, char separator) {
    constexpr std::size_t kBytesAtOnce = std::size_t{1} << 16U;
    csv_parser parser{};
    csv_init(&parser, 0);
    const std::unique_ptr<csv_parser, decltype(&csv_free)> release(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(separator));
    CsvRows rows{{.separator = separator}};
    for (std::size_t at = 0; at < text.size(); at += kBytesAtOnce) {
        const std::string_view part = text.substr(at, kBytesAtOnce);
        csv_parse(&parser, part.data(), part.size(), CsvRows::addCell, CsvRows::endRow, &rows);
        checkCellCount(rows.cells);
    }
    csv_fini(&parser, CsvRows::addCell, CsvRows::endRow, &rows);
    return std::move(rows.grid);
}

TextGrid gridOfJson(std::string_view text) {
    RecordGrid grid;
    const std::vector<std::string_view> lines = split(trimmed(text), '\n');
    if (lines.size() > 1 && trimmed(lines[0]).starts_with('{') && trimmed(lines[0]).ends_with('}')) {
        for (const std::string_view line : lines) {
            if (!trimmed(line).empty()) grid.add("", parseJson(line, kMostGridCells));
        }
        return grid.take();
    }
    const Json whole = parseJson(text, kMostGridCells);
    const auto addAll = [&](const Json& records) {
        for (const auto& [name, record] : records.items()) grid.add(records.is_array() ? "" : name, record);
    };
    if (holdsResults(whole)) {
        addAll(whole["results"]);
    } else if (std::ranges::all_of(whole, holdsResults)) {
        for (const Json& graph : whole) addAll(graph["results"]);
    } else {
        addAll(whole);
    }
    return grid.take();
}

TextGrid transposed(const TextGrid& grid) {
    TextGrid turned{.separator = grid.separator};
    for (std::size_t row = 0; row < grid.rows.size(); ++row) {
        for (std::size_t column = 0; column < grid.rows[row].size(); ++column) {
            if (turned.rows.size() <= column) turned.rows.emplace_back(grid.rows.size());
            turned.rows[column][row] = grid.rows[row][column];
        }
    }
    return turned;
}

} // namespace shapescope
