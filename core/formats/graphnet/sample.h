#pragma once

#include <unordered_map>

#include "core/io/input_file.h"
#include "core/io/python/syntax.h"
#include "core/model/builder.h"

namespace shapescope::graphnet {

/// What the meta files record of one parameter of `forward`.
struct Recorded {
    DeclaredType type = {};                    ///< with symbols, where the sample has them
    std::optional<std::vector<Int>> dims = {}; ///< at the example's sizes
    StoredTensor::Elements elements = {};
    Metadata metadata = {};
};

/// The files of one sample, parsed.
class Sample {
public:
    /// `prefix` goes before the names of its files in notices, and of its symbols. Throws Error if it holds no graph.
    Sample(const std::filesystem::path& folder, std::string prefix, ModelBuilder& builder);

    const python::Statement& forward() const { return *forward_; }
    std::string_view code() const { return code_.bytes(); }
    const Metadata& metadata() const { return metadata_; }
    bool isPaddle() const { return isPaddle_; }
    const Recorded& recorded(std::string_view name) const;
    /// "model.py:12"
    std::string location(int line) const;
    /// Only the first few get a notice each.
    void reportUnreadable(std::string_view file, int line, std::string_view cause);
    void reportMissingReturn();
    /// With the sample's name in front, if it is one of several.
    std::string symbolName(std::string_view name) const;

private:
    /// The file is null if it is absent.
    std::pair<std::unique_ptr<InputFile>, std::vector<python::Statement>> parse(const char* name);
    void readDescription();
    void readMeta(const char* name);
    void readSymbols();
    void reportUnrecorded();
    void reportZeros(std::string_view file, std::string_view text);

    std::filesystem::path folder_;
    std::string prefix_;
    ModelBuilder& builder_;
    InputFile code_;
    std::vector<python::Statement> statements_;
    const python::Statement* forward_ = nullptr;
    std::unordered_map<std::string, Recorded> recorded_;
    Metadata metadata_;
    bool isPaddle_ = false;
    Int lastWeightLine_ = 0;
    int problems_ = 0;
};

/// Among the statements of a model.py; null if there is none.
const python::Statement* findForward(const std::vector<python::Statement>& statements);

/// The sample's model.py, which for a folder of patched shapes is its parent's; empty if the folder is no sample.
std::filesystem::path codeOf(const std::filesystem::path& folder);

} // namespace shapescope::graphnet
