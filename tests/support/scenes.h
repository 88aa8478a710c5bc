#pragma once

#include "core/layout/scene.h"

namespace shapescope::test {

/// A builder for the main graph that takes every character to be seven pixels wide.
std::unique_ptr<SceneBuilder> builderFor(const std::shared_ptr<const Document>& document,
                                         const FoldOptions& options = {}, const Display& display = {});

/// How often lines of different values cross in the picture.
int crossingsIn(const Level& level);

} // namespace shapescope::test
