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
        /// A Real counts steps. A Double is any real number, as `ofDouble` gives it.
        enum class Kind : std::uint8_t { Text, Code, Count, Bytes, Macs, MacsPerSecond, Nanoseconds, Real, Double };

        std::string title;
        Kind kind = Kind::Text;
        bool addsUp = false;   ///< so that it has a total, and each row a share of that
        bool isSparse = false; ///< a row without a number has none, rather than an unknown one
        double step = 1;       ///< what a number of 1 stands for in CSV and JSON
        std::string key = {};  ///< in JSON, if it does not follow from the title

        bool isNumeric() const { return kind != Kind::Text && kind != Kind::Code; }
        /// "1.5 MiB"
        std::string text(Int number) const;
    };

    /// Of the numbers that are known.
    struct Sum {
        Int known = 0;
        Int unknownRows = 0;
        Int largest = 0;
    };

    struct Cell {
        // NOLINTBEGIN(google-explicit-constructor): keeps rows short
        Cell(std::string words) : text(std::move(words)) {}
        Cell(MaybeInt amount) : number(amount) {}
        // NOLINTEND(google-explicit-constructor)
        /// Its bits, as an integer that sorts as it does.
        static Cell ofDouble(double real);

        std::string text;
        MaybeInt number;
    };

    std::vector<Column> columns;
    std::size_t rowCount = 0;
    std::function<Cell(std::size_t row, std::size_t column)> cell;
    /// The column to start sorted by, with its largest number first.
    std::optional<std::size_t> lead = {};
    /// If rows hold one another, the one that holds them all. Such rows are not summed.
    std::optional<std::size_t> wholeRow = {};
    std::string whyUnknown = {};
    /// Columns that matter more than their place says. A view shows them after `lead`; CSV keeps the order.
    std::vector<std::size_t> promoted = {};
    /// The rows from this one on are there only for completeness.
    std::size_t firstMinorRow = SIZE_MAX;

    /// Adds columns at the right. `cellOf` counts them from 0.
    void append(const std::vector<Column>& more, std::function<Cell(std::size_t row, std::size_t column)> cellOf);
    /// "1.5 MiB"; an unknown number is "?".
    std::string shown(std::size_t row, std::size_t column) const;
    /// The rows that have each word of `filter` in some text, by `column` if that is one. Unknown numbers go last.
    std::vector<std::size_t> arrange(std::string_view filter, std::size_t column, bool descending,
                                     const Progress& progress = {}) const;
    /// For each column; nothing for one that does not add up, or whose sum overflows.
    std::vector<std::optional<Sum>> sums(std::span<const std::size_t> rows, const Progress& progress = {}) const;
    /// The same over the whole table.
    std::vector<std::optional<Sum>> wholes(const Progress& progress = {}) const;
    /// Numbers are exact. Text that a spreadsheet would take for a formula gets an apostrophe in front.
    void writeCsv(std::span<const std::size_t> rows, const ByteSink& sink) const;
    /// An object for each row, with the titles as keys in snake case.
    void writeJsonLines(std::span<const std::size_t> rows, const ByteSink& sink) const;
};

} // namespace shapescope
