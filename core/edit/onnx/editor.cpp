#include "core/edit/onnx/editor.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/edit/block_cut.h"
#include "core/edit/onnx/apply_patch.h"
#include "core/edit/onnx/declarations.h"
#include "core/edit/onnx/ends.h"
#include "core/edit/onnx/freeing.h"
#include "core/edit/onnx/renaming.h"
#include "core/edit/onnx/settle.h"
#include "core/edit/onnx/unused.h"
#include "core/edit/resizing.h"

// The order of the edits
//
// The outputs come first, so that nothing that is cut off can stand in the way of other sizes. Sizes are freed and
// fixed next, and types declared, while the model still has the inputs that they follow from. Only then do values
// become inputs, unless the sizes are given for those. Names change last, since all the other edits go by the old ones.

namespace shapescope::onnx {
namespace {

constexpr std::string_view kEveryValue = "all";

bool hasName(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::count(names, name) > 0;
}

class Editor {
public:
    Editor(Draft& draft, const Edits& edits, const KnownErrors& known)
        : draft_(draft),
          edits_(edits),
          known_(known),
          cuts_(!edits.from.empty() || !edits.to.empty() || !edits.scope.empty()),
          resizes_(edits.sizes.fixes || !edits.sizes.empty() || !edits.freed.empty()) {}

    void run() {
        if (!cuts_ && !resizes_ && !edits_.declaresShapes && edits_.exposed.empty() && edits_.renamed.empty()) return;
        refuseUneditable();
        if (!edits_.scope.empty()) block_.emplace(draft_.model(), draft_.inference(), edits_.scope, draft_.progress());
        chooseOutputs();
        const bool cutsFirst = sizesAreForNewInputs();
        if (cutsFirst) chooseInputs();
        if (resizes_) resize();
        if (edits_.declaresShapes || edits_.sizes.fixes) {
            draft_.note(
                fmt::format("Declared the types of {}.", counted(declareTypes(draft_, Declared::All), "value")));
        }
        if (!cutsFirst) chooseInputs();
        if (cuts_) prune(true);
        noteRemoved();
        if (cuts_ && draft_.main().nodes().empty()) throw Error("the cut leaves no node");
        if (hasName(edits_.exposed, kEveryValue)) expose(innerValues(draft_.model()));
        if (!edits_.renamed.empty()) renameEndsAndSymbols(draft_, edits_.renamed);
    }

private:
    void refuseUneditable() {
        const Model& model = draft_.original();
        for (const Diagnostic& notice : model.readerNotices) {
            if (notice.rule == RuleId::DuplicateValue)
                throw Error("it cannot be edited, because it has several values of one name");
        }
        if (draft_.file().has(model_field::Training) && (cuts_ || resizes_ || !edits_.renamed.empty()))
            throw Error("it has graphs for training, which would no longer fit the copy");
        const std::string& graph = edits_.sizes.graph;
        if (!graph.empty() && graph != "main" && model.findGraph(graph) != Model::kMainGraph)
            throw Error(fmt::format("only the main graph can be edited, not {}", graph));
        requireMainValues(model, edits_.from);
    }

    void prune(bool removesInputs) { removeUnused(draft_, edits_.from, removesInputs, removed_); }

    void chooseOutputs() {
        const std::vector<std::string>& outputs = block_ && edits_.to.empty() ? block_->outputs() : edits_.to;
        if (!outputs.empty()) {
            makeOutputs(draft_, outputs, true);
            draft_.note(fmt::format("The copy ends at {}.", listed(outputs)));
        }
        std::vector<std::string> exposed = edits_.exposed;
        std::erase(exposed, kEveryValue);
        expose(exposed);
        if (!outputs.empty()) prune(false);
    }

    void expose(const std::vector<std::string>& names) {
        if (names.empty()) return;
        makeOutputs(draft_, names, false);
        draft_.note(fmt::format("Added {}: {}.", counted(std::ssize(names), "output"), listed(names, 5)));
    }

    bool sizesAreForNewInputs() {
        if (!block_ && edits_.from.empty()) return false;
        const Model& model = draft_.original();
        const auto isNew = [&](std::string_view name) {
            return std::ranges::none_of(model.mainGraph().inputs,
                                        [&](ValueId input) { return model.values[input].name == name; });
        };
        const auto flagIsNew = [&](const std::string& flag) { return isNew(flag.substr(0, flag.rfind('='))); };
        return std::ranges::any_of(edits_.sizes.inputs, flagIsNew) ||
               std::ranges::any_of(edits_.sizes.requests, isNew, &InputRequest::input);
    }

    void chooseInputs() {
        if (!edits_.from.empty()) startAt(edits_.from);
        if (block_) startAt(block_->inputs(draft_.model(), draft_.inference()));
    }

    void startAt(const std::vector<std::string>& inputs) {
        if (inputs.empty()) return;
        makeInputs(draft_, inputs);
        draft_.note(fmt::format("The copy starts at {}.", listed(inputs)));
        prune(false);
    }

    void resize() {
        const Resizing plan = planResizing(draft_.model(), edits_, draft_.progress());
        if (!plan.freed.empty()) free(plan);
        declareInputs(draft_, plan.atLast);
        NewNames numbers;
        for (const auto& [name, value] : plan.fixed) numbers.emplace(name, std::to_string(value));
        replaceSymbols(draft_, numbers);
        noteInputs(plan.atLast);
        if (edits_.sizes.fixes) {
            // Constants could hide that the sizes do not fit.
            known_.refuseOthers(draft_.model(), findingsOf(draft_.model(), draft_.inference()));
            settleArithmetic(draft_);
            prune(false);
        } else {
            declareTypes(draft_, Declared::Stated);
        }
    }

    void free(const Resizing& plan) {
        applyPatch(draft_, freeingPatch(draft_.model(), plan, draft_.progress()));
        declareInputs(draft_, plan.whileFreeing);
        forgetSizes(draft_);
        prune(false);
        const Findings findings = findingsOf(draft_.model(), draft_.inference());
        known_.refuseOthers(draft_.model(), findings);
        refuseFrozen(draft_.inference(), findings, plan.wanted);
        if (!plan.wanted.empty()) draft_.note(fmt::format("Freed {}.", listed(plan.wanted)));
    }

    void noteInputs(const Assumptions& assumptions) {
        const Model& model = draft_.model();
        for (const ValueId id : model.mainGraph().inputs) {
            const Value& input = model.values[id];
            if (!assumptions.inputs.contains(input.name) || !input.declared->shape) continue;
            std::vector<std::string> dims;
            for (const DeclaredDim& dim : *input.declared->shape) {
                const auto* size = std::get_if<Int>(&dim);
                const auto* name = std::get_if<std::string>(&dim);
                dims.push_back(size ? std::to_string(*size) : name ? *name : "?");
            }
            draft_.note(fmt::format("The input {} is now [{}].", input.name, joined(dims, ", ")));
        }
    }

    void noteRemoved() {
        std::vector<std::string> parts;
        if (removed_.nodes > 0) parts.push_back(counted(removed_.nodes, "node"));
        if (removed_.weights > 0) parts.push_back(counted(removed_.weights, "initializer"));
        if (removed_.functions > 0) parts.push_back(counted(removed_.functions, "function"));
        if (!parts.empty()) draft_.note(fmt::format("Removed what is no longer used: {}.", joined(parts, ", ")));
        if (!removed_.inputs.empty())
            draft_.note(fmt::format("Removed the inputs that are no longer used: {}.", listed(removed_.inputs)));
    }

    Draft& draft_;
    const Edits& edits_;
    const KnownErrors& known_;
    bool cuts_;
    bool resizes_;
    std::optional<BlockCut> block_;
    Removed removed_;
};

} // namespace

void applyEdits(Draft& draft, const Edits& edits, const KnownErrors& known) {
    Editor(draft, edits, known).run();
}

} // namespace shapescope::onnx
