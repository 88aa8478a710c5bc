#include "core/analysis/search.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/io/pattern.h"

namespace shapescope {
namespace {

using TextTest = std::function<bool(std::string_view)>;
using TypeTest = std::function<bool(const TensorType&)>;

std::vector<std::string> wordsOf(std::string_view query) {
    std::vector<std::string> words(1);
    bool quoted = false;
    for (const char c : query) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c == ' ' && !quoted) {
            words.emplace_back();
        } else {
            words.back() += c;
        }
    }
    std::erase(words, "");
    return words;
}

TextTest containing(const std::string& lower) {
    constexpr std::size_t kWorthSkipping = 4;
    if (lower.size() < kWorthSkipping)
        return [lower](std::string_view text) { return text.find(lower) != std::string_view::npos; };
    const auto word = std::make_shared<const std::string>(lower); // the searcher only points to it
    return [word, searcher = std::boyer_moore_horspool_searcher(word->begin(), word->end())](std::string_view text) {
        return std::search(text.begin(), text.end(), searcher) != text.end();
    };
}

TypeTest withDim(const Inference& inference, const SymbolNames& names, const std::string& lower) {
    std::vector<SymbolId> exact;
    std::vector<SymbolId> partial;
    for (const SymbolId id : inference.symbols.ids()) {
        for (const std::string& name : {names[id], inference.names[id], inference.symbols[id].label}) {
            if (asciiLower(name).starts_with(lower)) (name.size() == lower.size() ? exact : partial).push_back(id);
        }
    }
    return [symbols = exact.empty() ? partial : exact, number = parseInt(lower),
            unknown = lower == "?"](const TensorType& type) {
        if (unknown) return !type.hasWholeShape();
        return type.shape && std::ranges::any_of(*type.shape, [&](const Dim& dim) {
                   if (!dim.size.isSymbolic()) return number && dim.constant() == number;
                   const std::vector<SymbolId>& used = dim.size.polynomial()->symbols;
                   return std::ranges::find_first_of(used, symbols) != used.end();
               });
    };
}

TypeTest withDType(const std::string& lower) {
    return [lower, exact = findDType(lower)](const TensorType& type) {
        const DTypeInfo& info = infoOf(type.dtype);
        return exact != DType::Unknown ? type.dtype == exact
                                       : info.name.starts_with(lower) || info.shortName.starts_with(lower);
    };
}

struct Query {
    std::vector<TextTest> texts;
    std::vector<std::string> operators;
    std::vector<TypeTest> types;
};

Query parseQuery(std::string_view text, const Inference& inference, const SymbolNames& names) {
    Query query;
    for (const std::string& word : wordsOf(text)) {
        const std::string lower = asciiLower(word);
        const std::string argument = lower.substr(lower.find(':') + 1);
        if (lower.starts_with("op:")) {
            query.operators.push_back(argument);
        } else if (lower.starts_with("dtype:")) {
            query.types.push_back(withDType(argument));
        } else if (lower.starts_with("dim:")) {
            query.types.push_back(withDim(inference, names, argument));
        } else if (lower.starts_with("name:")) {
            query.texts.push_back(containing(argument));
        } else if (lower.starts_with("re:")) {
            query.texts.push_back(compilePattern(word.substr(3)));
        } else if (word.size() > 2 && word.starts_with('/') && word.ends_with('/')) {
            query.texts.push_back(compilePattern(word.substr(1, word.size() - 2)));
        } else {
            query.texts.push_back(containing(lower));
        }
    }
    return query;
}

} // namespace

SearchIndex::SearchIndex(const Model& model) {
    const auto keep = [&](std::string_view text) {
        auto* copy = static_cast<char*>(text_.allocate(text.size() + 1, 1));
        return std::string_view(copy, asciiLower(text).copy(copy, text.size()));
    };
    for (const Node& node : model.nodes)
        nodes.add({keep(node.op), keep(node.name), node.scope,
                   static_cast<std::uint32_t>(shortName(model.format, node).data() - node.op.data())});
    for (const Value& value : model.values)
        values.add(
            {value.label() == value.name ? keep(value.name) : keep(std::string(value.label()) + " " + value.name),
             value.kind == ValueKind::Intermediate ? value.producer : NodeId()});
}

std::vector<SearchHit> search(const Model& model, const SearchIndex& index, const Inference& inference,
                              const SymbolNames& names, std::string_view query, const Progress& progress) {
    const Query parsed = parseQuery(query, inference, names);
    const auto typeMatches = [&](ValueId value) {
        return value &&
               std::ranges::all_of(parsed.types, [&](const TypeTest& test) { return test(inference.types[value]); });
    };
    // For each word, the scopes whose path has it; a scope comes after its parent.
    std::vector<IdVector<ScopeId, bool>> inScope;
    for (const TextTest& test : parsed.texts) {
        auto& found = inScope.emplace_back(model.scopes.size(), false);
        for (const ScopeId id : model.scopes.ids()) {
            const Scope& scope = model.scopes[id];
            found[id] = (scope.parent && found[scope.parent]) || test(asciiLower(scope.name));
        }
    }
    const auto nodeMatches = [&](NodeId id) {
        const SearchIndex::NodeEntry& node = index.nodes[id];
        if (!std::ranges::all_of(parsed.operators, [&](const std::string& op) {
                return node.op.starts_with(op) || node.op.substr(node.shortStart).starts_with(op);
            }))
            return false;
        for (std::size_t i = 0; i < parsed.texts.size(); ++i) {
            if (!(node.scope && inScope[i][node.scope]) && !parsed.texts[i](node.op) && !parsed.texts[i](node.name))
                return false;
        }
        return parsed.types.empty() || std::ranges::any_of(model.nodes[id].outputs, typeMatches);
    };

    std::vector<SearchHit> hits;
    IdVector<NodeId, bool> listedNodes(model.nodes.size(), false);
    const bool wantsNodes = !parsed.texts.empty() || !parsed.operators.empty();
    const bool wantsValues = parsed.operators.empty() && (wantsNodes || !parsed.types.empty());
    for (const Graph& graph : model.graphs) {
        for (const NodeId id : wantsNodes ? std::span(graph.nodes) : std::span<const NodeId>()) {
            if (id.index() % 1024 == 0) progress.throwIfCancelled();
            listedNodes[id] = nodeMatches(id);
            if (listedNodes[id]) hits.push_back({.node = id});
        }
        for (const ValueId id : wantsValues ? std::span(graph.values) : std::span<const ValueId>()) {
            if (id.index() % 1024 == 0) progress.throwIfCancelled();
            const SearchIndex::ValueEntry& value = index.values[id];
            // Exporters name a result after its node, which would list everything twice.
            if (value.namesake && listedNodes[value.namesake]) continue;
            if (std::ranges::all_of(parsed.texts, [&](const TextTest& test) { return test(value.name); }) &&
                typeMatches(id))
                hits.push_back({.value = id});
        }
    }
    return hits;
}

} // namespace shapescope
