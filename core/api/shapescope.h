#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// The installed interface of Shapescope's core. It only ever grows. Failures are std::runtime_error, with the cause.

namespace shapescope {

struct TensorInfo {
    std::string graph;
    std::string id;
    std::string name;  ///< what people call it; mostly the id
    std::string kind;  ///< "input", "weight", "intermediate" or "output"
    std::string dtype; ///< empty if unknown
    /// Nothing if the rank is unknown. Each axis is a number, an expression in Python syntax, or empty if unknown.
    std::optional<std::vector<std::string>> shape;
    std::vector<std::optional<std::int64_t>> sizes; ///< `shape` at the symbols' values
    std::string text;                               ///< "f32 [batch, 3]"
};

/// A model with its inferred shapes. Copies share it, and any thread may use it.
class InferredModel {
public:
    /// `sets` and `inputs` are as on the command line: "batch=2" and "x=2x7".
    explicit InferredModel(const std::filesystem::path& path, const std::vector<std::string>& sets = {},
                           const std::vector<std::string>& inputs = {});

    /// Of all graphs, the main one first.
    std::vector<TensorInfo> tensors() const;
    /// What `shapescope export -o -`, `info --json` and `check --json` print.
    std::string graphJson() const;
    std::string infoJson() const;
    std::string checkJson() const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace shapescope
