#pragma once

#include "ui/panels/sheet.h"
#include "ui/state/live_findings.h"
#include "ui/state/live_formulas.h"
#include "ui/state/live_part.h"
#include "ui/state/live_statistics.h"
#include "ui/state/live_totals.h"

// The inspector's pages, and the sections that several of them have.

namespace shapescope {

/// What a figure of the strip is about.
enum class Topic : std::uint8_t { Model, Parameters, Compute, Memory, Precision, Axes, Problems, Cache };

/// A sheet, with all else that the inspector tells of.
struct InspectorPage : Sheet {
    const Binding& binding;
    const Findings& found;
    const Totals* totals; ///< null until they have arrived
    LivePart& parts;
    LiveFormulas& formulas;
    LiveStatistics& statistics;
};

void describeNode(InspectorPage& page, NodeId id);
void describeValue(InspectorPage& page, ValueId id);
void describeBlock(InspectorPage& page, BlockId id);
void describeGraph(InspectorPage& page);
void describePrecision(InspectorPage& page);
/// Memory and findings are explained in panels of their own.
void describeTopic(InspectorPage& page, Topic topic);

/// Numbers with their shares of the model, how they grow, and the formulas behind a fold.
void addCost(InspectorPage& page, const PartOfView& summed, bool isWholeModel);
/// These two add nothing without measurements.
void addMeasured(InspectorPage& page, NodeId node);
void addRecorded(InspectorPage& page, ValueId value);
void startTopic(Sheet& page, std::string_view title, std::string_view explanation);
void addFacts(Sheet& page, std::string_view heading, const Metadata& facts);
/// The scales of its quantised inputs and results, if it has any.
void addScales(Sheet& page, NodeId node);
/// Its operators, the layers first.
void addHolds(Sheet& page, const Part& part);
/// The inputs or the outputs of a block or a graph.
void addEnds(InspectorPage& page, Fold which, const std::vector<ValueId>& values);
/// Nothing if the file does not say which line made the node.
bool addSource(Sheet& page, NodeId node);
void addFoldedMetadata(Sheet& page, const Metadata& entries);

} // namespace shapescope
