#pragma once

#include "core/analysis/metric.h"
#include "core/document/document.h"
#include "core/measure/recording.h"

// What was measured elsewhere, put on the nodes and values of a model. Nothing here runs one.

namespace shapescope {

struct Measurements {
    /// A column of texts, such as who ran each node.
    struct Note {
        std::string heading;
        std::unordered_map<NodeId, std::string> texts = {};
    };
    /// A row of a file that belongs to no node.
    struct Leftover {
        std::string name;
        std::string op;
        std::map<MetricPtr, Int> amounts = {};
    };

    std::vector<std::filesystem::path> files;
    std::vector<std::string> summaries; ///< a sentence or two for each file
    MetricList metrics;
    std::size_t leading = 0; ///< the metric that tells most
    std::vector<Note> notes;
    std::vector<Leftover> leftovers;
    SymbolValues sizes; ///< of the first run that shows them
    Findings findings;
    std::vector<std::shared_ptr<const Recording>> recordings;
    ValueId firstAmiss; ///< the first tensor that is not finite, or in which two recordings part
};

/// Whether the time of a node, such as a loop, has that of its bodies in it.
enum class BodyTimes : std::uint8_t { Included, Apart };

/// Throws Error, naming the file, if one cannot be read or is of another model.
Measurements measure(const Document& document, const std::vector<std::filesystem::path>& files,
                     BodyTimes bodies = BodyTimes::Included, const Progress& progress = {});

/// `found` and those of the measurements, worst first.
Findings withMeasured(Findings found, const Measurements& measurements);

/// Whether a file is more likely to be measurements of this model than a model itself. It reads only the file's head.
bool looksLikeMeasurements(const Model& model, const std::filesystem::path& file);

} // namespace shapescope
