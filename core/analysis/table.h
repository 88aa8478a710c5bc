#pragma once

#include <functional>
#include <span>

#include "core/base/checked.h"
#include "core/base/progress.h"
#include "core/io/output_file.h"

namespace shapescope {

/// Rows for a person to sort, filter and save. Cells are made when they are asked for.
struct Table {
    struct Column {
        enum class Kind : std::uint8_t { Text, Code, Count, Bytes };

        std::string title;
        Kind kind = Kind::Text;

        bool isNumeric() const { return kind == Kind::Count || kind == Kind::Bytes; }
    };

    struct Cell {
        // NOLINTBEGIN(google-explicit-constructor): keeps rows short
        Cell(std::string words) : text(std::move(words)) {}
        Cell(MaybeInt amount) : number(amount) {}
        // NOLINTEND(google-explicit-constructor)

        std::string text;
        MaybeInt number;
    };

    std::vector<Column> columns;
    std::size_t rowCount = 0;
    std::function<Cell(std::size_t row, std::size_t column)> cell;

    /// "1.5 MiB"; an unknown number is "?".
    std::string shown(std::size_t row, std::size_t column) const;
    /// The rows that have each word of `filter` in some text, by `column` if that is one. Unknown numbers go last.
    std::vector<std::size_t> arrange(std::string_view filter, std::size_t column, bool descending,
                                     const Progress& progress = {}) const;
    /// Numbers are exact. Text that a spreadsheet would take for a formula gets an apostrophe in front.
    void writeCsv(std::span<const std::size_t> rows, const ByteSink& sink) const;
};

} // namespace shapescope
