#pragma once

#include <filesystem>

#include "core/document/document.h"

// Writes real ONNX files for tests. Each function returns the bytes of one protobuf field, and fields join with +.

namespace shapescope::test {

using Bytes = std::string;
using Names = std::vector<std::string>;
using Ints = std::vector<Int>;

inline constexpr Int kFloat = 1;
inline constexpr Int kInt64 = 7;
inline constexpr Int kBool = 9;

Bytes field(std::uint32_t number, std::string_view bytes);
Bytes field(std::uint32_t number, Int value);
Bytes entry(std::uint32_t number, std::string_view key, std::string_view text);

/// A TypeProto. `dims` is "batch,3,?"; "*" leaves the shape out.
Bytes tensorType(std::string_view dims, Int dtype = kFloat);
/// A TensorProto without data.
Bytes tensorHead(std::string_view name, const Ints& dims, Int dtype);

// Fields of a GraphProto.
Bytes input(std::string_view name, std::string_view dims, Int dtype = kFloat);
Bytes output(std::string_view name, std::string_view dims = "*", Int dtype = 0);
Bytes valueInfo(std::string_view name, std::string_view dims, Int dtype = kFloat);
Bytes weight(std::string_view name, const Ints& dims);
Bytes ints(std::string_view name, const Ints& values);
Bytes scalar(std::string_view name, Int value);
Bytes floats(std::string_view name, const std::vector<float>& values);
/// `op` may be "domain:Op". `more` are further fields of the NodeProto.
Bytes node(std::string_view op, const Names& inputs, const Names& outputs, const Bytes& more = {});

// Fields of a NodeProto.
Bytes named(std::string_view name);
Bytes attribute(std::string_view name, Int value);
Bytes attribute(std::string_view name, const Ints& values);
Bytes attribute(std::string_view name, std::string_view text);
Bytes body(std::string_view name, const Bytes& graph);

/// A ModelProto. `more` are further fields of it.
Bytes model(const Bytes& graph, Int opset = 20, const Bytes& more = {});

/// In a folder that lasts as long as the process.
std::filesystem::path scratchPath(const std::string& name);
std::filesystem::path save(std::string_view bytes, const std::string& name = "model.onnx");
std::string contentsOf(const std::filesystem::path& path);
/// From the root of the source tree.
std::filesystem::path sourcePath(std::string_view relative);

/// An open model, with ways to ask about it by name.
struct Opened {
    explicit Opened(const std::filesystem::path& path, const SizeFlags& flags = {});

    const Model& model() const { return document->model(); }
    const Inference& inference() const { return document->inference(); }
    ValueId value(std::string_view name) const;
    NodeId node(std::string_view name) const;
    /// "f32 [batch, 3]"
    std::string type(std::string_view name) const;
    std::string sizes(std::string_view name) const;
    /// All the constraints, or all the diagnostics, joined by "; ".
    std::string needs() const;
    std::string notices() const;
    std::string json() const;

    std::shared_ptr<const Document> document;
    Binding binding;
};

Opened openGraph(const Bytes& graph, Int opset = 20, const SizeFlags& flags = {});

} // namespace shapescope::test
