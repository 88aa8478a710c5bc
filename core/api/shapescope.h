#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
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

/// Something that `shapescope check` would print.
struct FindingInfo {
    std::string rule;     ///< "frozen-dim"
    std::string severity; ///< "error", "warning" or "note"
    std::string message;
    std::string advice;
    std::vector<std::string> nodes;
    std::string symbol; ///< empty unless it is about one
    std::string source; ///< the line of Python that made the first node; empty if the file does not say
};

/// Of the main graph, at the symbols' values. A figure that is unknown there has no value.
struct CostInfo {
    std::optional<std::int64_t> parameters;
    std::optional<std::int64_t> learnedParameters;
    std::int64_t weightBytes = 0;
    std::optional<std::int64_t> multiplyAdds;
    std::optional<std::int64_t> peakActivationBytes;
    bool isUpperBound = false; ///< a run may need less than the last two figures say
};

/// How a copy is to differ from its model. Each member is the flag of `shapescope save` with that name.
struct SaveOptions {
    bool shapes = false;
    bool fixed = false; ///< at the sizes that the model was opened with
    std::vector<std::string> free;
    std::vector<std::string> from;
    std::vector<std::string> to;
    std::string scope;
    std::vector<std::string> expose;
    std::vector<std::pair<std::string, std::string>> rename;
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

    /// The worst first.
    std::vector<FindingInfo> findings() const;
    CostInfo cost() const;
    /// Writes an edited copy, and returns a sentence for each change. If it throws, it has written nothing.
    std::vector<std::string> save(const std::filesystem::path& output, const SaveOptions& options = {}) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace shapescope
