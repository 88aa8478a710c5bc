#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/infer/call.h"
#include "core/infer/engine.h"
#include "core/infer/rules/paddle/tables.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

namespace shapescope::paddle {

using enum Family;
using elements::Binary;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

/// The result has the shape of the first argument.
inline void likeInput(Call& call) {
    call.give(call.shape());
}

/// The same with its elements.
inline void unchanged(Call& call) {
    call.give(call.self());
}

inline DType dtypeIn(Call& call, DType fallback, std::string_view name = "dtype|out_dtype") {
    const DType named = findDType(call.argument(name).text);
    return named == DType::Unknown && call.argument(name).kind != Argument::Kind::Input ? fallback : named;
}

/// A tensor without axes has an axis 0 for this purpose.
inline std::size_t axisIn(Call& call, Int fallback, std::string_view name = "AxisTensor|axis") {
    return axisIndex(call.integer(name, fallback), std::max<std::size_t>(call.shape().size(), 1));
}

/// Before version 2.5 there were no tensors without axes, and one number had the shape [1].
inline Shape inItsVersion(Call& call, Shape shape) {
    constexpr Int kFirstWithScalars = 2005000;
    const Metadata& facts = call.node().engine().model().metadata;
    const bool isOld = lookUp(facts, "program") == "legacy" && parseInt(lookUp(facts, "version")) < kFirstWithScalars;
    return shape.empty() && isOld ? Shape{1} : std::move(shape);
}

inline bool hasChannelsLast(Call& call) {
    return call.text("data_format|data_layout", "").ends_with('C');
}

/// Older programs keep the input's shape for training in a second result, behind a 0 so that it holds nothing.
inline void giveShapeRecord(Call& call) {
    if (call.node().outputCount() > 1) call.give(1, chain({0}, call.shape()));
}

} // namespace shapescope::paddle
