#pragma once

#include "core/base/text.h"
#include "core/edit/onnx/graph_record.h"
#include "core/infer/inference.h"
#include "core/io/input_file.h"

namespace shapescope::onnx {

/// The records of a file while they are edited, and what inference makes of them so far.
class Draft {
public:
    /// A graph of `model()` with its record. Their nodes are in the same order.
    struct LinkedGraph {
        GraphId id;
        GraphRecord graph;
    };

    /// Throws Error if it is no ONNX file.
    Draft(const std::filesystem::path& path, const Progress& progress);

    const InputFile& source() const { return source_; }
    const Progress& progress() const { return progress_; }
    const Model& original() const { return *original_; }
    /// Throws Error if somebody has written to the file since it was read.
    void throwIfSourceChanged() const;

    Record& file() { return file_; }
    GraphRecord main() { return {&file_.ensure(model_field::Graph)}; }
    Int irVersion() const { return file_.integer(model_field::IrVersion).value_or(0); }

    /// The records as they were at the last `changed()`. A reference lasts until the first call after the next one.
    const Model& model();
    const Inference& inference();
    /// Each graph before its bodies.
    std::vector<LinkedGraph> linkedGraphs();
    void changed() { isStale_ = true; }

    /// A name that no value has or has had, like `name`.
    std::string newName(const std::string& name);
    /// All the bytes but the elements of large tensors.
    std::string withoutWeights();

    void note(std::string sentence) { changes_.push_back(std::move(sentence)); }
    const std::vector<std::string>& changes() const { return changes_; }

private:
    const Progress& progress_;
    std::filesystem::file_time_type written_;
    InputFile source_;
    std::shared_ptr<const Model> original_;
    Record file_;
    std::shared_ptr<const Model> model_;
    std::optional<Inference> inference_;
    bool isStale_ = false;
    std::optional<UniqueNames> names_;
    std::vector<std::string> changes_;
};

/// Whether inference could read its elements.
bool isSmallTensor(const Record& tensor);

} // namespace shapescope::onnx
