#pragma once

#include <string>
#include <vector>

// Finds the graphs in whatever PyTorch has printed, among the other lines of a terminal or a log.

namespace shapescope::fx {

/// A `forward` method, and those of the classes inside its class.
struct PrintedGraph {
    std::string name;
    int firstLine = 0;
    std::string code = {};                 ///< a line for each of the file's, from `def` on
    std::vector<std::string> trailer = {}; ///< the lines that follow it, such as a program's signature
    std::vector<PrintedGraph> children = {};
};

std::vector<PrintedGraph> graphsPrintedIn(std::string_view text);

} // namespace shapescope::fx
