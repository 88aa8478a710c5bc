#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/base/checked.h"
#include "core/model/dtype.h"

// Types and tensors as a file states them, before any inference.

namespace shapescope {

/// One layer around a tensor: a sequence of maps of tensors has two.
struct Container {
    enum class Kind : std::uint8_t { Sequence, Optional, Map, Sparse, Opaque };

    Kind kind = Kind::Sequence;
    DType key = DType::Unknown; ///< of a map

    bool operator==(const Container&) const = default;
};

/// "sequence", "optional", "map<int64>", "sparse" or "opaque".
std::string containerName(Container container);
std::optional<Container> containerNamed(std::string_view name);

/// Nothing, a size, or whatever text the file has there.
using DeclaredDim = std::variant<std::monostate, Int, std::string>;

struct DeclaredType {
    DType dtype = DType::Unknown;
    std::optional<std::vector<DeclaredDim>> shape = {};
    std::vector<Container> containers = {}; ///< outermost first
    std::optional<DeclaredDim> number = {}; ///< set for a plain number rather than a tensor: what it equals
    bool isUpperBound = false;              ///< the sizes are only the most that they can be

    bool operator==(const DeclaredType&) const = default;
    bool empty() const { return *this == DeclaredType(); }
};

/// Where a tensor's bytes are, if they are not in the model's own file.
struct ExternalData {
    std::string location;
    Int offset = 0;
    MaybeInt length = {};
};

/// Where a tensor's bytes can be read on this machine. It is no part of the graph's JSON.
struct DataPlace {
    enum class Encoding : std::uint8_t { Raw, Varints };

    std::filesystem::path file;
    std::vector<std::string> entries = {}; ///< in a zip: the entry, after those of the zips around it
    Int offset = 0;
    MaybeInt length = {};          ///< if the file states one
    std::vector<Int> strides = {}; ///< in elements; empty for row-major order
    Encoding encoding = Encoding::Raw;
    std::shared_ptr<const std::string> decoded = {}; ///< the bytes themselves, where the file only spells them out
};

struct Quantisation;

/// A weight or a constant. Its bytes stay on disk; only the few elements that shapes can depend on are read.
struct StoredTensor {
    using Elements = std::variant<std::monostate, std::vector<Int>, std::vector<double>, std::vector<std::string>>;

    DType dtype = DType::Unknown;
    std::vector<Int> dims = {};
    Elements elements = {};
    std::optional<ExternalData> external = {};
    MaybeInt storedCount = {}; ///< set for a sparse tensor
    std::shared_ptr<const DataPlace> place = {};
    std::shared_ptr<const Quantisation> quantisation = {}; ///< for the value that it becomes the weight of

    MaybeInt elementCount() const;
    /// Whether it is small enough, and of a dtype, for its elements to be read with the model.
    bool wantsElements() const;
};

/// How stored integers stand for real numbers: `scale * (stored - zeroPoint)`.
struct Quantisation {
    std::vector<double> scales; ///< one, or one for each position of `axis`
    std::vector<Int> zeroPoints = {};
    Int axis = 0;
};

/// The most elements that are ever read with the model or followed through inference.
inline constexpr Int kMaxSmallElements = 256;

MaybeInt productOf(std::span<const Int> dims);
/// Packed, for dtypes narrower than a byte.
MaybeInt bytesOf(DType dtype, MaybeInt elementCount);

} // namespace shapescope
