#include "core/analysis/search.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/io/pattern.h"

namespace shapescope {
namespace {

using TextTest = std::function<bool(std::string_view)>;
using TypeTest = std::function<bool(const TensorType&)>;

struct QueryWord {
    std::string text;
    std::size_t plainLength = SIZE_MAX; ///< up to its first quote

    bool is(std::string_view keyword) const { return plainLength == SIZE_MAX && asciiLower(text) == keyword; }
    /// A dash before a digit belongs to a number or a name, as in "layer -1".
    bool startsWithMinus() const {
        return text.size() > 1 && text[0] == '-' && plainLength > 0 &&
               (plainLength == 1 || text[1] < '0' || text[1] > '9');
    }
};

std::vector<QueryWord> wordsOf(std::string_view query) {
    std::vector<QueryWord> words(1);
    bool quoted = false;
    for (const char c : query) {
        if (c == '"') {
            quoted = !quoted;
            words.back().plainLength = std::min(words.back().plainLength, words.back().text.size());
        } else if (c == ' ' && !quoted) {
            words.emplace_back();
        } else {
            words.back().text += c;
        }
    }
    std::erase_if(words, [](const QueryWord& word) { return word.text.empty(); });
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

/// It has one of the three tests.
struct QueryTerm {
    std::optional<std::string> op = {};
    TypeTest type = {};
    TextTest text = {};
    IdVector<ScopeId, bool> inScope = {}; ///< the scopes whose path passes `text`
    bool isNegated = false;
};

/// Terms that are joined by "or".
using QueryClause = std::vector<QueryTerm>;

QueryTerm parseTerm(const std::string& word, const Inference& inference, const SymbolNames& names) {
    const std::string lower = asciiLower(word);
    const std::string argument = lower.substr(lower.find(':') + 1);
    if (lower.starts_with("op:")) return {.op = argument};
    if (lower.starts_with("dtype:")) return {.type = withDType(argument)};
    if (lower.starts_with("dim:")) return {.type = withDim(inference, names, argument)};
    if (lower.starts_with("name:")) return {.text = containing(argument)};
    if (lower.starts_with("re:")) return {.text = compilePattern(word.substr(3))};
    if (word.size() > 2 && word.starts_with('/') && word.ends_with('/'))
        return {.text = compilePattern(word.substr(1, word.size() - 2))};
    return {.text = containing(lower)};
}

IdVector<ScopeId, bool> scopesPassing(const Model& model, const TextTest& test) {
    IdVector<ScopeId, bool> found(model.scopes.size(), false);
    for (const ScopeId id : model.scopes.ids()) { // a scope comes after its parent
        const Scope& scope = model.scopes[id];
        found[id] = (scope.parent && found[scope.parent]) || test(asciiLower(scope.name));
    }
    return found;
}

class Query {
public:
    Query(std::string_view text, const Model& model, const SearchIndex& index, const Inference& inference,
          const SymbolNames& names)
        : model_(model), index_(index), inference_(inference) {
        const std::vector<QueryWord> words = wordsOf(text);
        for (std::size_t i = 0; i < words.size(); ++i) {
            // With nothing to join or to negate, these two are words to look for: both are operators' names.
            const auto takes = [&](std::string_view keyword) {
                const bool isKeyword = i + 1 < words.size() && words[i].is(keyword);
                if (isKeyword) ++i;
                return isKeyword;
            };
            if (clauses_.empty() || !takes("or")) clauses_.emplace_back();
            const bool hasNot = takes("not");
            const bool hasMinus = words[i].startsWithMinus();
            QueryTerm term = parseTerm(words[i].text.substr(hasMinus ? 1 : 0), inference, names);
            term.isNegated = hasNot != hasMinus;
            if (term.text) term.inScope = scopesPassing(model, term.text);
            asksForType_ = asksForType_ || term.type;
            wantsNodes_ = wantsNodes_ || !term.type;
            clauses_.back().push_back(std::move(term));
        }
    }

    /// One that is only about types lists the tensors, and not also the nodes that make them.
    bool wantsNodes() const { return wantsNodes_; }
    bool wantsValues() const {
        const auto isOnlyOperators = [](const QueryClause& clause) {
            return std::ranges::all_of(clause, [](const QueryTerm& term) { return term.op.has_value(); });
        };
        return !clauses_.empty() && std::ranges::none_of(clauses_, isOnlyOperators);
    }

    bool matches(NodeId id) const {
        const auto matchesWith = [&](ValueId result) {
            return holds([&](const QueryTerm& term) { return passes(term, id, result) != term.isNegated; });
        };
        if (!asksForType_ || model_.nodes[id].outputs.empty()) return matchesWith({});
        return std::ranges::any_of(model_.nodes[id].outputs,
                                   [&](ValueId result) { return result && matchesWith(result); });
    }

    bool matches(ValueId id) const {
        const SearchIndex::ValueEntry& value = index_.values[id];
        return holds([&](const QueryTerm& term) {
            if (term.op) return false;
            if (term.type) return term.type(inference_.types[id]) != term.isNegated;
            if (!term.isNegated) return term.text(value.name);
            // A node that is left out takes its results with it, whatever they are called.
            return !term.text(value.name) && !(value.namesake && passes(term, value.namesake, {}));
        });
    }

private:
    template <typename Test>
    bool holds(const Test& test) const {
        return std::ranges::all_of(clauses_,
                                   [&](const QueryClause& clause) { return std::ranges::any_of(clause, test); });
    }

    bool passes(const QueryTerm& term, NodeId id, ValueId result) const {
        const SearchIndex::NodeEntry& node = index_.nodes[id];
        if (term.op) return node.op.starts_with(*term.op) || node.shortOp.starts_with(*term.op);
        if (term.type) return result && term.type(inference_.types[result]);
        return (node.scope && term.inScope[node.scope]) || term.text(node.op) || term.text(node.name) ||
               (node.shortOp.data() != node.op.data() && term.text(node.shortOp));
    }

    const Model& model_;
    const SearchIndex& index_;
    const Inference& inference_;
    std::vector<QueryClause> clauses_;
    bool asksForType_ = false;
    bool wantsNodes_ = false;
};

} // namespace

SearchIndex::SearchIndex(const Model& model) {
    const auto keep = [&](std::string_view text) {
        auto* copy = static_cast<char*>(text_.allocate(text.size() + 1, 1));
        return std::string_view(copy, asciiLower(text).copy(copy, text.size()));
    };
    for (const Node& node : model.nodes) {
        const std::string_view op = keep(node.op);
        const std::string_view shortOp = shortName(model.format, node);
        nodes.add({op, shortOp == node.op ? op : keep(shortOp), keep(node.name), node.scope});
    }
    for (const Value& value : model.values)
        values.add(
            {value.label() == value.name ? keep(value.name) : keep(std::string(value.label()) + " " + value.name),
             value.kind == ValueKind::Intermediate ? value.producer : NodeId()});
}

std::vector<SearchHit> search(const Model& model, const SearchIndex& index, const Inference& inference,
                              const SymbolNames& names, std::string_view query, const Progress& progress) {
    const Query parsed(query, model, index, inference, names);
    std::vector<SearchHit> hits;
    IdVector<NodeId, bool> listedNodes(model.nodes.size(), false);
    for (const Graph& graph : model.graphs) {
        for (const NodeId id : parsed.wantsNodes() ? std::span(graph.nodes) : std::span<const NodeId>()) {
            if (id.index() % 1024 == 0) progress.throwIfCancelled();
            listedNodes[id] = parsed.matches(id);
            if (listedNodes[id]) hits.push_back({.node = id});
        }
        for (const ValueId id : parsed.wantsValues() ? std::span(graph.values) : std::span<const ValueId>()) {
            if (id.index() % 1024 == 0) progress.throwIfCancelled();
            const SearchIndex::ValueEntry& value = index.values[id];
            // Exporters name a result after its node, which would list everything twice.
            if (value.namesake && listedNodes[value.namesake]) continue;
            if (parsed.matches(id)) hits.push_back({.value = id});
        }
    }
    return hits;
}

} // namespace shapescope
