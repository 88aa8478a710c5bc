#pragma once

#include "core/base/text.h"
#include "core/edit/save.h"
#include "tests/support/onnx_file.h"

namespace shapescope::test {

/// A saved copy, opened.
struct Copy : Opened {
    Copy(const std::filesystem::path& original, const Edits& edits, const std::string& name = "copy.onnx")
        : Copy(saveCopy(*Opened(original).document, edits, scratchPath(name))) {}
    explicit Copy(const SaveReport& report) : Opened(report.files.front()), changes(joined(report.changes, "\n")) {}

    /// Of the main graph, between spaces.
    std::string operators() const {
        Names ops;
        for (const NodeId id : model().mainGraph().nodes) ops.push_back(model().nodes[id].op);
        return joined(ops, " ");
    }
    /// "x z -> y"
    std::string ends() const {
        return namesOf(model().mainGraph().inputs) + " -> " + namesOf(model().mainGraph().outputs);
    }
    std::string bytes() const { return contentsOf(document->file()); }

    std::string changes;

private:
    std::string namesOf(const std::vector<ValueId>& values) const {
        Names names;
        for (const ValueId id : values) names.push_back(model().values[id].name);
        return joined(names, " ");
    }
};

} // namespace shapescope::test
