#pragma once

#include <functional>
#include <memory>

#include "core/base/rare.h"
#include "core/infer/element.h"
#include "core/model/types.h"

namespace shapescope {

using GapId = Id<struct GapTag>;

enum class Dynamism : std::uint8_t { Static, Bounded, Unbounded };
std::string_view dynamismName(Dynamism dynamism);

/// Who says that a type is so.
enum class TypeSource : std::uint8_t { Inferred, Declared, Mixed };
std::string_view sourceName(TypeSource source);

class Ledger;
struct SequenceFacts;

/// What is known of a tensor's elements where its contents cannot be followed. A rule's result starts with none of
/// these; shapes/facts.h says which operations carry which.
struct ElementFacts {
    /// The largest element of a tensor of indices, unless it is empty. Several of them are those of each position along
    /// the last axis.
    std::shared_ptr<const Shape> largest = {};
    bool allNonZero = false;      ///< older exporters spell arange(n) as NonZero of n ones
    bool startsAtLargest = false; ///< its first element is its largest, as in the batch sizes of packed sequences
    /// The first element and the step, of a vector of integers that are evenly spaced.
    std::shared_ptr<const std::array<Dim, 2>> progression = {};

    bool operator==(const ElementFacts&) const = default;
};

/// All that is known of a value. Inside containers, `dtype` and `shape` are what all the tensors have in common.
struct TensorType {
    DType dtype = DType::Unknown;
    std::optional<Shape> shape = {}; ///< nothing if the rank is unknown
    Boxed<Contents> contents = {};   ///< of a small tensor, in row-major order
    Rare<std::vector<Container>> containers = {};
    std::shared_ptr<const SequenceFacts> sequence = {};
    Rare<ElementFacts> facts = {};
    GapId gap = {};                ///< why something about it is unknown
    bool fromData : 1 = false;     ///< its elements depend on those of a model's input
    bool omitted : 1 = false;      ///< a function's input that the call leaves out
    bool isNumber : 1 = false;     ///< a plain Python number, or a list of them, rather than a tensor
    bool isUpperBound : 1 = false; ///< its sizes are only the most that they can be
    std::uint8_t exactAxes = 0;    ///< of an upper bound: a bit for each axis whose size cannot vary after all
    TypeSource source = TypeSource::Inferred;
    Dynamism dynamism = Dynamism::Unbounded;

    /// For a value that has this type each time round a loop, but other elements.
    void forgetElements();
    bool isTensor() const { return containers->empty() || containers->front().kind == Container::Kind::Sparse; }
    bool hasWholeShape() const;
    bool isOpaque() const { return !containers->empty() && containers->front().kind == Container::Kind::Opaque; }
    bool isTuple() const;
    bool isComplete() const;
    /// The number of elements, if the shape is constant and small enough for contents to be followed.
    std::optional<std::size_t> smallCount() const;
};

struct SequenceFacts {
    Dim length;
    std::optional<std::vector<TensorType>> items = {}; ///< if the length is a small constant
    bool isTuple = false; ///< it only hands a node's results on, and they need have nothing in common
    std::function<TensorType(Ledger&, const Dim& index)> itemAt = {}; ///< for parts whose number is not a constant
    bool isBlank = false; ///< it only has room so far, so the first item that is put in decides their shape
};

TensorType typeOf(const StoredTensor& tensor);

} // namespace shapescope
