#pragma once

#include "core/model/model.h"

// What a model says of its inputs and outputs. Only this knows which sizes may vary.

namespace shapescope::coreml {

struct Feature {
    struct Axis {
        Int size = 0; ///< the default
        Int least = size;
        Int most = size;              ///< negative for no limit
        std::vector<Int> listed = {}; ///< its size in each enumerated shape
    };

    std::string name;
    DeclaredType type = {};      ///< without a shape, if it has axes
    std::vector<Axis> axes = {}; ///< of an image, [channels, height, width]
    bool isImage = false;
};

struct Description {
    std::string name; ///< of its function
    std::vector<Feature> inputs = {};
    std::vector<Feature> outputs = {};
};

/// That of each function, with the default one first; or the model's only one.
std::vector<Description> descriptionsIn(std::string_view bytes);
void addMetadata(std::string_view description, Metadata& metadata);

/// Declares a symbol for each axis that may vary. Axes that are equal in all the enumerated shapes share one.
std::vector<DeclaredDim> declareShape(const Feature& input, Model& model);

} // namespace shapescope::coreml
