#pragma once

#include <filesystem>
#include <future>

#include "core/analysis/cost.h"
#include "core/analysis/kv_cache.h"
#include "core/analysis/short_forms.h"
#include "core/document/sizing.h"
#include "core/findings/findings.h"

namespace shapescope {

class LanguageSummary;
class SizeGuide;

/// A model and all that follows from it. It never changes, so threads can share it.
class Document {
public:
    /// Where the expressions leave sizes open at `values`, the model is also inferred with those pinned.
    Document(std::filesystem::path file, std::shared_ptr<const Model> model, const Assumptions& assumptions,
             const Progress& progress = {}, const SymbolValues& values = {});
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const std::filesystem::path& file() const { return file_; }
    const Model& model() const { return *model_; }
    const std::shared_ptr<const Model>& sharedModel() const { return model_; }
    const Inference& inference() const { return inference_; }
    /// Of the main graph, or of the method that `graph` is in.
    const CostModel& cost(GraphId graph = Model::kMainGraph) const { return costs_.at(model_->entryOf(graph)).get(); }
    /// Those of the reader, of the graph's structure and of inference, worst first.
    const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
    /// Those that hold at any sizes. The first call works them out.
    const Findings& findings() const { return findings_.get(); }
    /// Those, with the places of frozen symbols, and what is wrong at these sizes. It may infer the model again, with
    /// the chosen sizes pinned.
    Findings findingsAt(const Binding& binding, const SymbolValues& chosen) const;
    /// The first call of each works it out.
    const SizeGuide& guide() const { return *guide_.get(); }
    const ShortForms& shortForms() const { return shortForms_.get(); }
    const GraphCache& cache(GraphId graph = Model::kMainGraph) const {
        return caches_.at(model_->entryOf(graph)).get();
    }
    /// Null unless a configuration describes the model.
    const LanguageSummary* language() const { return language_.get(); }
    /// The binding, helped by another inference at its sizes. Nothing if that would tell no more.
    std::optional<Binding> inferredAt(const Binding& binding, const Progress& progress = {}) const;

    /// Throws Error if `output` is one of the files that the model was read from.
    void refuseToOverwrite(const std::filesystem::path& output) const;
    /// Throws Error, naming the graphs, if there is none of that name. An empty name is the main graph.
    GraphId graphNamed(std::string_view name) const;
    /// The graph that does the work of the entry that `graph` belongs to. A view starts on that of the main graph.
    GraphId workingGraph(GraphId graph = Model::kMainGraph) const;

private:
    std::filesystem::path file_;
    std::shared_ptr<const Model> model_;
    Inference inference_;
    std::map<GraphId, std::shared_future<CostModel>> costs_; ///< the main graph's is worked out while it is laid out
    std::map<GraphId, std::shared_future<GraphCache>> caches_;
    std::shared_ptr<const LanguageSummary> language_;
    std::vector<Diagnostic> diagnostics_;
    std::shared_future<Findings> findings_;
    std::shared_future<Findings> withPlaces_;
    std::shared_future<std::shared_ptr<const SizeGuide>> guide_;
    std::shared_future<ShortForms> shortForms_;
};

/// A document, and the sizes that the user wants to see it at.
struct SizedDocument {
    std::shared_ptr<const Document> document;
    SymbolValues values;
};

/// The one way in: reads the file (or the only model in the folder), applies the flags to `sizing`, and infers.
SizedDocument openDocument(const std::filesystem::path& path, const SizeFlags& flags = {}, Sizing sizing = {},
                           const Progress& progress = {});

/// The same model under other assumptions.
SizedDocument reinfer(const Document& document, const SizeFlags& flags, Sizing sizing, const Progress& progress = {});

} // namespace shapescope
