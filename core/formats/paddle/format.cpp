#include "core/formats/format.h"
#include "core/formats/paddle/paddle_reader.h"

namespace shapescope::paddle {
namespace {

std::string explainLoneWeights(std::string_view head) {
    if (!startsLikeWeights(head)) return {};
    return "these are Paddle weights, which have no names without the program (.json or .pdmodel) beside them";
}

} // namespace

Format descriptor() {
    const Flavour program{
        .id = "paddle",
        .title = "Paddle",
        .dialect = "paddle",
        .isCapturedCode = true,
        .nodesStateInputs = true,
        .frameworkFolders = "/paddle/",
    };
    return {
        .title = "Paddle",
        .prominence = 40,
        .flavours = {program},
        .extensions = ".pdmodel",
        .otherPatterns = "*.json *.pdiparams __model__",
        .usualNames = "inference. __model__",
        .fileTypes = {{"application/x-paddle-model", "Paddle model", ".pdmodel .pdiparams"}},
        .recognise = recognise,
        .wholeOf = programOf,
        .explain = explainLoneWeights,
        .read = read,
    };
}

} // namespace shapescope::paddle
