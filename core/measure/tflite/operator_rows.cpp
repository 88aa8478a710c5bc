#include "core/measure/tflite/operator_rows.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/protobuf.h"

namespace shapescope::tflite {
namespace {

constexpr std::string_view kRegularRuns = "Profiling Info for Regular Benchmark Runs";

/// A row's statistics are those of one call.
OperatorRow rowOfMessage(std::string_view bytes) {
    enum Field : std::uint8_t { Type = 1, Time = 2, Calls = 4, Name = 5 };
    constexpr std::uint32_t kMeanField = 3;
    OperatorRow row;
    Int calls = 1;
    for (Message message(bytes); message.next();) {
        if (message.field() == Type) row.type = message.bytes();
        if (message.field() == Name) row.name = message.bytes();
        if (message.field() == Calls) calls = message.integer();
        if (message.field() != Time) continue;
        for (Message time(message.bytes()); time.next();) {
            if (time.field() == kMeanField) row.microseconds = static_cast<double>(time.integer());
        }
    }
    row.microseconds *= static_cast<double>(calls);
    return row;
}

void addRowsOfPart(std::string_view bytes, bool isDelegate, std::vector<OperatorRow>& rows) {
    const std::size_t first = rows.size();
    Int subgraph = 0;
    for (Message message(bytes); message.next();) {
        if (message.field() == (isDelegate ? 2 : 3)) rows.push_back(rowOfMessage(message.bytes()));
        if (!isDelegate && message.field() == 2) subgraph = message.integer();
    }
    for (OperatorRow& row : std::span(rows).subspan(first)) row.subgraph = subgraph;
}

/// In CSV, the commas of a name have become tabs.
std::vector<std::string> cellsOfRow(std::string_view line, bool isCsv) {
    std::vector<std::string> cells;
    for (const std::string_view cell : split(trimmed(line), isCsv ? ',' : '\t')) {
        std::ranges::replace(cells.emplace_back(trimmed(cell)), '\t', ',');
    }
    return cells;
}

double numberInCell(const std::vector<std::string>& cells, std::size_t column, double otherwise) {
    const std::string_view text = column < cells.size() ? std::string_view(cells[column]) : "";
    std::from_chars(text.data(), text.data() + text.size(), otherwise);
    return otherwise;
}

class ProfileText {
public:
    void read(std::string_view line) {
        constexpr std::string_view kSubgraph = "Subgraph (index: ";
        if (const std::size_t at = line.find(kSubgraph); at != std::string_view::npos) {
            const std::string_view rest = line.substr(at + kSubgraph.size());
            subgraph_ = parseInt(rest.substr(0, rest.find(')'))).value_or(0);
        } else if (line.find("=====") != std::string_view::npos) {
            isInRunOrder_ = line.find("Run Order") != std::string_view::npos;
            titles_.clear();
        } else if (isInRunOrder_ && titles_.empty()) {
            isCsv_ = line.find('\t') == std::string_view::npos;
            titles_ = cellsOfRow(asciiLower(line), isCsv_);
        } else if (const std::vector<std::string> cells = cellsOfRow(line, isCsv_);
                   isInRunOrder_ && cells.size() == titles_.size()) {
            const double each = numberInCell(cells, columnOf("avg"), 0);
            rows_.push_back({cells.front(), cells.back(),
                             1000 * each * numberInCell(cells, columnOf("times called"), 1), subgraph_});
        }
    }

    std::vector<OperatorRow> take() { return std::move(rows_); }

private:
    std::size_t columnOf(std::string_view word) const {
        const auto has = [&](const std::string& title) { return title.find(word) != std::string::npos; };
        return static_cast<std::size_t>(std::ranges::find_if(titles_, has) - titles_.begin());
    }

    std::vector<OperatorRow> rows_;
    std::vector<std::string> titles_;
    Int subgraph_ = 0;
    bool isInRunOrder_ = false;
    bool isCsv_ = false;
};

} // namespace

bool isProfileMessage(std::string_view head) {
    const bool startsWithField = head.starts_with('\x0a') || head.starts_with('\x12') || head.starts_with('\x1a');
    return startsWithField && head.find("Primary graph\x10") != std::string_view::npos;
}

std::vector<OperatorRow> rowsOfMessage(std::string_view bytes) {
    constexpr std::uint32_t kRunsField = 3;
    std::vector<OperatorRow> rows;
    try {
        for (Message message(bytes); message.next();) {
            if (message.field() != kRunsField) continue;
            for (Message runs(message.bytes()); runs.next();) {
                if (runs.field() <= 2) addRowsOfPart(runs.bytes(), runs.field() == 2, rows);
            }
        }
    } catch (const protozero::exception&) {
        throw Error("the profile is damaged or cut short");
    }
    return rows;
}

bool isProfileText(std::string_view head) {
    return head.find(kRegularRuns) != std::string_view::npos ||
           head.find("Profiling Info for Benchmark Initialization") != std::string_view::npos;
}

std::vector<OperatorRow> rowsOfText(std::string_view text) {
    ProfileText reader;
    for (const std::string_view line : split(text.substr(std::min(text.find(kRegularRuns), text.size())), '\n')) {
        if (!trimmed(line).empty()) reader.read(line);
    }
    return reader.take();
}

} // namespace shapescope::tflite
