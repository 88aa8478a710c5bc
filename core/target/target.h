#pragma once

#include <map>
#include <set>

#include "core/model/model.h"
#include "core/symbolic/interval.h"

namespace shapescope {

/// What a runtime takes.
struct Target {
    struct Limits {
        std::set<DType> dtypes = {}; ///< empty for all
        Interval ranks = {0, kInfinity};
        Interval opsets = {0, kInfinity};
        bool takesDynamicSizes = true;
        bool takesSizesFromData = true;
    };

    struct Entry {
        std::string qualifier; ///< what stands before "::"
        Limits limits = {};
    };

    std::string name = {};
    std::string source = {};
    std::string formats = {};                       ///< ids between spaces; empty for all
    Limits limits = {};                             ///< of every operator; the opsets are those of the format's own
    std::multimap<std::string, Entry> entries = {}; ///< by `operatorKey`

    bool isFor(const Model& model) const;
};

/// Without letter case and punctuation, so that CONV_2D and Conv2D are the same.
std::string operatorKey(std::string_view name);

/// A target file or a plain list of operators. Throws Error, naming the line, for a setting that it cannot take.
Target parseTarget(std::string_view text, std::string name);
/// One that comes with the program, or else a file. Throws Error.
Target loadTarget(const std::string& nameOrPath);

/// The name and the text of each that comes with the program.
std::vector<std::pair<std::string_view, std::string_view>> bundledTargets();

} // namespace shapescope
