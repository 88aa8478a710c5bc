#include "core/document/document.h"

#include <fmt/format.h>
#include <algorithm>
#include <deque>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "core/formats/formats.h"
#include "core/infer/signature.h"
#include "core/io/output_file.h"
#include "core/io/unpacked.h"

namespace shapescope {
namespace {

SizedDocument sized(const std::filesystem::path& file, const std::shared_ptr<const Model>& model,
                    const SizeFlags& flags, Sizing sizing, const Progress& progress) {
    // A what-if that was saved for an earlier export of the file may name an input that is gone.
    std::erase_if(sizing.assumptions.inputs, [&](const auto& entry) {
        return std::ranges::none_of(model->entryInputs(),
                                    [&](ValueId input) { return model->inputKey(input) == entry.first; });
    });
    sizing = withFlags(*model, std::move(sizing), flags);
    auto document = std::make_shared<const Document>(file, model, sizing.assumptions, progress, sizing.values);
    applySets(document->inference(), flags, sizing.values);
    return {std::move(document), std::move(sizing.values)};
}

std::filesystem::path onlyModelAt(const std::filesystem::path& path) {
    const std::vector<std::filesystem::path> files = modelsAt(path);
    std::vector<std::string> names;
    for (const std::filesystem::path& file : files) names.push_back(file.filename().string());
    if (files.size() > 1) throw Error("the folder holds several models; name one of: " + listed(names));
    return files[0];
}

/// What was unpacked stays on disk for as long as the model is held.
std::shared_ptr<const Model> readUnwrapped(std::filesystem::path file, const Progress& progress) {
    constexpr std::size_t kMostWrappers = 2;
    struct Held {
        std::deque<Unpacked> wrappers;
        Model model;
    };
    const auto held = std::make_shared<Held>();
    try {
        while (isWrapped(file)) {
            if (held->wrappers.size() == kMostWrappers) throw Error("it is packed more than twice over");
            const std::filesystem::path& inside = held->wrappers.emplace_back(file, progress).path();
            file = std::filesystem::is_directory(inside) ? onlyModelAt(inside) : inside;
        }
        held->model = readModel(file, progress);
    } catch (const Error& error) {
        throw Error((held->wrappers.empty() ? "" : "once unpacked, ") + std::string(error.what()));
    }
    nameArguments(held->model);
    return {held, &held->model};
}

Inference inferAt(const Model& model, const Assumptions& assumptions, const SymbolValues& values,
                  const Progress& progress) {
    Inference inference = infer(model, assumptions, progress);
    const Binding binding(inference, values);
    if (binding.leavesSizesOpen() && !flavourOf(model.format).isCompiled())
        inference.atSizes = std::make_shared<const Inference>(infer(model, binding.pinned(), progress));
    return inference;
}

/// Numbers show failures that expressions cannot: inside a branch, after an unknown size, or outside a condition.
std::optional<Diagnostic> problemWithNumbers(const Model& model, const Binding& binding) {
    constexpr std::size_t kMostNodesToRecheck = 5000;
    if (binding.atSizes()) return problemAtPinnedSizes(model, *binding.atSizes());
    const Assumptions assumptions = binding.pinned();
    const bool isWorthIt = binding.firstUnmet() || model.nodes.size() <= kMostNodesToRecheck;
    if (!isWorthIt || assumptions.pinned.empty() || flavourOf(model.format).isCompiled()) return std::nullopt;
    const Inference atSizes = infer(model, assumptions);
    return problemAtPinnedSizes(model, binding.rebound(atSizes));
}

} // namespace

Document::Document(std::filesystem::path file, std::shared_ptr<const Model> model, const Assumptions& assumptions,
                   const Progress& progress, const SymbolValues& values)
    : file_(std::move(file)), model_(std::move(model)), inference_(inferAt(*model_, assumptions, values, progress)) {
    for (const GraphId id : model_->graphs.ids()) {
        const std::launch when = id == Model::kMainGraph ? std::launch::async : std::launch::deferred;
        if (model_->graphs[id].isEntry())
            costs_[id] = std::async(when, [this, id] { return CostModel(*model_, inference_, id); });
    }
    for (const auto* some :
         {&model_->readerNotices, &model_->structureNotices, &std::as_const(inference_).diagnostics}) {
        diagnostics_.insert(diagnostics_.end(), some->begin(), some->end());
    }
    std::ranges::stable_sort(diagnostics_, std::greater(), &Diagnostic::severity);
    findings_ = std::async(std::launch::deferred, [this] { return findingsOf(*model_, inference_); });
}

Findings Document::findingsAt(const Binding& binding, const SymbolValues& chosen) const {
    Findings found = shapescope::findingsAt(*model_, inference_, findings(), binding, chosen);
    if (chosen.empty()) return found;
    if (binding.firstUnmet()) {
        // What inference found may rest on the expressions, which are not written for these sizes.
        std::erase_if(found, [&](const Finding& finding) {
            return finding.rule == RuleId::CannotRun && !finding.nodes.empty() &&
                   std::ranges::any_of(inference_.diagnostics, [&](const Diagnostic& each) {
                       return each.rule == finding.rule && each.node == finding.nodes[0];
                   });
        });
    }
    if (std::ranges::count(found, Severity::Error, &Finding::severity) > 0) return found;
    if (const std::optional<Diagnostic> problem = problemWithNumbers(*model_, binding)) {
        Finding finding{Severity::Error, problem->rule, problem->message, std::string(usualAdvice(problem->rule.id()))};
        if (problem->node) finding.nodes.push_back(problem->node);
        found.insert(found.begin(), std::move(finding));
    }
    return found;
}

void Document::refuseToOverwrite(const std::filesystem::path& output) const {
    shapescope::refuseToOverwrite(file_, output);
    for (const std::filesystem::path& companion : model_->companions) shapescope::refuseToOverwrite(companion, output);
}

GraphId Document::graphNamed(std::string_view name) const {
    if (name.empty()) return Model::kMainGraph;
    if (const GraphId found = model_->findGraph(name)) return found;
    if (name == "main") return Model::kMainGraph;
    std::vector<std::string> names;
    for (const Graph& graph : model_->graphs) names.push_back(graph.name);
    throw Error(fmt::format("there is no graph \"{}\"; the graphs are: {}", name, listed(names, 40)));
}

SizedDocument openDocument(const std::filesystem::path& path, const SizeFlags& flags, Sizing sizing,
                           const Progress& progress) {
    const std::filesystem::path file = onlyModelAt(path);
    return sized(file, readUnwrapped(file, progress), flags, std::move(sizing), progress);
}

SizedDocument reinfer(const Document& document, const SizeFlags& flags, Sizing sizing, const Progress& progress) {
    return sized(document.file(), document.sharedModel(), flags, std::move(sizing), progress);
}

} // namespace shapescope
