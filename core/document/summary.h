#pragma once

#include "core/document/document.h"

namespace shapescope {

/// "ONNX, opset 18"
std::string formatLine(const Model& model);
/// "every shape known" or "3 of 120 shapes unknown"
std::string knowledgeLine(const CostModel& cost);
/// The count, or "unknown" with the reason.
std::string learnedLine(const CostModel& cost);
/// "11.7M learned parameters", or failing that all parameters.
std::string briefParameters(const CostModel& cost);
/// The count, and what it leaves out.
std::string parametersLine(const CostModel& cost);
/// Each operator of all graphs with its count, the most frequent first.
std::vector<std::pair<std::string, Int>> operatorCounts(const Model& model);

/// What `shapescope info` prints for a person, and with --json. Both list the inputs and outputs of `graph`.
std::string summaryText(const Document& document, const Binding& binding, GraphId graph,
                        DType cacheDType = DType::Unknown);
std::string summaryJson(const Document& document, const Binding& binding, GraphId graph,
                        DType cacheDType = DType::Unknown);

/// "49 nodes", or for a file without a graph, "122 tensors".
std::string sizeLine(const Model& model);
/// Whether an input has neither a dtype nor a shape, as in a scripted module, so that the user has to give them.
bool lacksInputTypes(const Model& model, const Inference& inference);
/// Whether the reader has guessed the shape of an input, and the user has not said otherwise.
bool hasGuessedInputs(const Model& model, const Inference& inference);
/// The notices that say that part of the file could not be read.
std::vector<std::string> damageOf(const Model& model);
/// What to tell first about a file that leaves out something that people expect of a model; empty for any other.
std::string caveatOf(const Document& document);

} // namespace shapescope
