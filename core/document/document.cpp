#include "core/document/document.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/findings/places.h"
#include "core/formats/catalogue.h"
#include "core/formats/formats.h"
#include "core/formats/wrapped.h"
#include "core/infer/program.h"
#include "core/infer/signature.h"
#include "core/io/output_file.h"
#include "core/language/language_summary.h"

namespace shapescope {
namespace {

SizedDocument sized(const std::filesystem::path& file, const std::shared_ptr<const Model>& model,
                    const SizeFlags& typed, Sizing sizing, const Progress& progress) {
    // A what-if that was saved for an earlier export of the file may name an input that is gone.
    std::erase_if(sizing.assumptions.inputs, [&](const auto& entry) {
        return std::ranges::none_of(model->entryInputs(),
                                    [&](ValueId input) { return model->inputKey(input) == entry.first; });
    });
    const SizeFlags flags = withOwnNames(*model, sizing.assumptions, typed, progress);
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
        if (!model_->graphs[id].isEntry()) continue;
        costs_[id] = std::async(when, [this, id] { return CostModel(*model_, inference_, id); });
        caches_[id] =
            std::async(std::launch::deferred, [this, id] { return GraphCache(*model_, inference_, workingGraph(id)); });
    }
    if (model_->language) language_ = std::make_shared<const LanguageSummary>(*model_, inference_);
    for (const auto* some :
         {&model_->readerNotices, &model_->structureNotices, &std::as_const(inference_).diagnostics}) {
        diagnostics_.insert(diagnostics_.end(), some->begin(), some->end());
    }
    if (language_ && !language_->doubts().empty()) {
        diagnostics_.push_back(
            {Severity::Note, RuleId::Configuration,
             "The configuration does not add up, so the cache is unknown. " + joined(language_->doubts(), " ")});
    }
    std::ranges::stable_sort(diagnostics_, std::greater(), &Diagnostic::severity);
    findings_ = std::async(std::launch::deferred, [this] { return findingsOf(*model_, inference_); });
    withPlaces_ =
        std::async(std::launch::deferred, [this] { return withFrozenPlaces(*model_, inference_, findings()); });
    guide_ =
        std::async(std::launch::deferred, [this] { return std::make_shared<const SizeGuide>(*model_, inference_); });
    shortForms_ = std::async(std::launch::deferred, [this] { return shortFormsOf(inference_); });
}

std::optional<Binding> Document::inferredAt(const Binding& binding, const Progress& progress) const {
    // Each figure of the cost is then worked out anew, which a slider cannot wait for on a larger model.
    constexpr std::size_t kMostNodesToInferAgain = 20'000;
    const bool isWorthIt = binding.firstUnmet() || model_->nodes.size() <= kMostNodesToInferAgain;
    if (!isWorthIt || binding.atSizes() || flavourOf(model_->format).isCompiled() || !binding.leavesSizesOpen())
        return std::nullopt;
    return binding.with(std::make_shared<const Inference>(infer(*model_, binding.pinned(), progress)));
}

Findings Document::findingsAt(const Binding& binding, const SymbolValues& chosen) const {
    Findings found = shapescope::findingsAt(*model_, inference_, withPlaces_.get(), binding, chosen);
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

GraphId Document::workingGraph(GraphId graph) const {
    return workingGraphOf(*model_, inference_, model_->entryOf(graph));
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
    const std::shared_ptr<Model> model = readUnwrapped(file, progress);
    nameArguments(*model);
    return sized(file, model, flags, std::move(sizing), progress);
}

SizedDocument reinfer(const Document& document, const SizeFlags& flags, Sizing sizing, const Progress& progress) {
    return sized(document.file(), document.sharedModel(), flags, std::move(sizing), progress);
}

} // namespace shapescope
