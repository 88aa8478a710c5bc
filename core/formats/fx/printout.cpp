#include "core/formats/fx/printout.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/formats/fx/listing.h"
#include "core/model/builder.h"

namespace shapescope::fx {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

struct PrintedLine {
    std::string text;    ///< without colours, and without a logger's prefix
    std::string channel; ///< the logger that wrote it; empty if none did

    std::size_t indent() const { return text.find_first_not_of(" \t"); }
    std::string_view words() const { return trimmed(text); }
};

std::string withoutColours(std::string_view line) {
    std::string plain;
    for (std::size_t start = line.find("\x1b["); start != kNowhere; start = line.find("\x1b[")) {
        plain += line.substr(0, start);
        line.remove_prefix(std::min(line.find_first_not_of("0123456789;", start + 2), line.size() - 1) + 1);
    }
    return plain.append(line.substr(0, line.find_last_not_of('\r') + 1));
}

/// A prefix ends in "[__graph_code] ", or before PyTorch 2.3 in "__graph_code: [DEBUG] ".
PrintedLine printedLine(std::string_view raw) {
    constexpr std::size_t kLongestPrefix = 300;
    const std::string line = withoutColours(raw);
    const std::string_view start = std::string_view(line).substr(0, kLongestPrefix);
    const std::size_t logger = std::min(start.find("] [__"), start.find(": [DEBUG]"));
    if (logger == kNowhere || line.starts_with(' ')) return {line, {}};
    const std::size_t end = std::min(line.find(']', logger + 1), line.size() - 1);
    const std::size_t channel = std::min(start.rfind("__", end), logger + 3);
    return {line.substr(std::min(end + 2, line.size())), line.substr(channel, end - channel)};
}

class Printout {
public:
    explicit Printout(std::string_view text) {
        for (const std::string_view line : split(text, '\n')) lines_.push_back(printedLine(line));
    }

    std::vector<PrintedGraph> graphs() {
        while (at_ < lines_.size()) {
            const PrintedLine& line = lines_[at_];
            if (line.words().starts_with("def forward(self") || line.words() == "graph():") {
                addGraph();
                continue;
            }
            noteNames(line.words());
            if (!graphs_.empty() && !line.words().empty()) graphs_.back().trailer.emplace_back(line.words());
            ++at_;
        }
        return std::move(graphs_);
    }

private:
    void noteNames(std::string_view words) {
        if (words.starts_with("=====")) {
            const std::size_t first = std::min(words.find_first_not_of("= "), words.size());
            heading_ = words.substr(first, words.find_last_not_of("= ") + 1 - first);
            open_.clear();
        }
        const std::size_t start = words.find("class ");
        if (start == kNowhere || !words.ends_with("Module):")) return;
        const std::string_view rest = words.substr(start + std::string_view("class ").size());
        className_ = rest.substr(0, rest.find('('));
    }

    /// Lines of other loggers, and of the program itself, may come in between.
    std::vector<std::string_view> takeBlock() {
        const PrintedLine& head = lines_[at_++];
        std::vector<std::string_view> block{head.text};
        for (; at_ < lines_.size(); ++at_) {
            const PrintedLine& line = lines_[at_];
            const bool isOwn = line.channel == head.channel && !line.words().empty();
            const bool closesParameters = line.words().starts_with(')');
            if (isOwn && line.indent() <= head.indent() && !closesParameters) break;
            block.push_back(isOwn ? std::string_view(line.text) : std::string_view());
            if (!isOwn || !line.words().starts_with("return ") || line.words().ends_with('(')) continue;
            ++at_;
            break;
        }
        return block;
    }

    void addGraph() {
        const std::size_t indent = lines_[at_].indent();
        const bool isListing = lines_[at_].words() == "graph():";
        PrintedGraph graph{std::exchange(className_, {}), static_cast<int>(at_) + 1};
        const std::vector<std::string_view> block = takeBlock();
        graph.code = isListing ? codeOfListing(block) : joined({block.begin(), block.end()}, "\n") + "\n";
        while (!open_.empty() && open_.back().first >= indent) open_.pop_back();
        const bool isChild = !open_.empty() && !graph.name.empty() && graph.name != "GraphModule" &&
                             std::ssize(open_) < ModelBuilder::kMaxGraphNesting;
        if (!isChild) {
            open_.clear();
            graph.name = heading_.empty() ? "forward" : std::exchange(heading_, {});
        }
        std::vector<PrintedGraph>& siblings = isChild ? open_.back().second->children : graphs_;
        open_.emplace_back(indent, &siblings.emplace_back(std::move(graph)));
    }

    std::vector<PrintedLine> lines_;
    std::size_t at_ = 0;
    std::string heading_;
    std::string className_;
    std::vector<PrintedGraph> graphs_;
    std::vector<std::pair<std::size_t, PrintedGraph*>>
        open_; ///< the last graph and those around it, with their indents
};

} // namespace

std::vector<PrintedGraph> graphsPrintedIn(std::string_view text) {
    return Printout(text).graphs();
}

} // namespace shapescope::fx
