#pragma once

#include "core/findings/findings.h"

// The families of rules. Each adds what it finds; one that leaves `advice` empty gets its rule's usual one.

namespace shapescope::findings {

void addFrozenAndRequired(const Model& model, const Inference& inference, Findings& found);
void addAboutDTypes(const Model& model, const Inference& inference, Findings& found);
void addAboutStructure(const Model& model, const Inference& inference, Findings& found);

/// "the Reshape node flatten", or just "the node view_2" if the name already tells the operator.
std::string nodePhrase(const Model& model, NodeId id);
/// " (and 3 more like it)", or nothing for a single one.
std::string andOthers(std::size_t total);

} // namespace shapescope::findings
