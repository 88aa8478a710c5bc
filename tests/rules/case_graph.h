#pragma once

#include <deque>
#include <map>
#include <nlohmann/json.hpp>

#include "core/infer/dialect.h"
#include "core/model/dtype.h"
#include "tests/rules/case_syntax.h"

namespace shapescope::test::cases {

/// The name of the node that a case checks.
inline constexpr std::string_view kCheckedNode = "checked";

enum class Sizes : std::uint8_t {
    Numbers,
    Symbols, ///< the first input's sizes are symbols, which have the case's numbers as their values
};

/// Writes a case as graph JSON. Only inputs, and the results that the case declares with `as`, have a type there.
class GraphWriter {
public:
    GraphWriter(const Case& written, Sizes sizes)
        : setting_(written.setting),
          takesCalls_(dialectOf(setting_.format).takesCalls),
          wantsSymbols_(sizes == Sizes::Symbols),
          graph_(&addGraph()) {
        for (const Term& step : written.steps) {
            const std::vector<std::string> results = resultsOf(step);
            for (std::size_t i = 0; i < step.names.size(); ++i) bound_[step.names[i]] = results.at(i);
            (*graph_)["outputs"] = results;
        }
        (*graph_)["nodes"].back()["name"] = kCheckedNode;
    }

    bool hasSymbols() const { return !symbols_.empty(); }

    std::string text() const {
        const Record model{{"schema", "shapescope.graph"},
                           {"version", 1},
                           {"format", setting_.format},
                           {"symbols", symbols_},
                           {"graphs", graphs_}};
        return model.dump();
    }

private:
    using Record = nlohmann::json;
    using Kind = Term::Kind;

    std::string newName() { return "n" + std::to_string(nameCount_++); }

    Record& addGraph() {
        Record& graph = graphs_.emplace_back();
        graph["name"] = newName();
        if (setting_.version > 0) graph["opsets"][setting_.domain] = setting_.version;
        return graph;
    }

    static Record typeOf(const Term& term) {
        Record type;
        const DType listed = findDType(term.text);
        type["dtype"] = listed == DType::Unknown ? std::string_view(term.text) : infoOf(listed).name;
        if (term.kind != Kind::Tensor) return type;
        type["shape"] = Record::array();
        for (const Extent& extent : term.shape) type["shape"].push_back(extent.least);
        return type;
    }

    static Record scalarOf(const Term& term) {
        if (term.kind == Kind::Number) return Record::parse(term.text);
        if (term.isWord("None")) return nullptr;
        if (term.isWord("True") || term.isWord("False")) return term.isWord("True");
        if (term.isWord("...")) return {{"ellipsis", true}};
        return term.text;
    }

    /// One element fills the whole tensor.
    static Record constantOf(const Term& tensor) {
        Record constant = typeOf(tensor);
        std::size_t count = 1;
        for (const Extent& extent : tensor.shape) count *= static_cast<std::size_t>(extent.least);
        constant["data"] = Record::array();
        for (std::size_t i = 0; i < count; ++i)
            constant["data"].push_back(scalarOf(tensor.items.at(tensor.items.size() == 1 ? 0 : i)));
        return constant;
    }

    std::string addValue(Record& graph, Record value) {
        std::string id = newName();
        value["id"] = id;
        graph["values"].push_back(std::move(value));
        return id;
    }

    /// Of the main graph, wherever it is used.
    std::string addInput(Record type) {
        if (wantsSymbols_ && symbols_.empty()) {
            for (Record& size : type["shape"]) {
                const std::string name = newName();
                symbols_.push_back({{"name", name}, {"value", size}});
                size = name;
            }
        }
        std::string id = addValue(graphs_.front(), std::move(type));
        graphs_.front()["inputs"].push_back(id);
        return id;
    }

    std::string addMap(const Term& keys, const Term& items) {
        Record type = typeOf(items);
        type["shape"] = Record::array();
        type["containers"].push_back("map<" + typeOf(keys)["dtype"].get<std::string>() + ">");
        return addInput(std::move(type));
    }

    std::string addState(const Term& tensor) {
        Record state = typeOf(tensor);
        state["kind"] = "weight";
        state["metadata"]["role"] = "state";
        return addValue(*graph_, std::move(state));
    }

    std::string valueOf(const Term& term) {
        if (term.isWord("None")) return {};
        if (term.kind == Kind::Word) return bound_.at(term.text);
        if (term.text == "@map") return addMap(term.items.at(0), term.items.at(1));
        if (term.text == "@state") return addState(term.items.at(0));
        if (term.kind == Kind::Call) return addNode(term).at(0);
        if (term.kind != Kind::Tensor) throw Error("'" + term.text + "' is no input");
        if (!term.hasElements) return addInput(typeOf(term));
        return addValue(*graph_, {{"kind", "weight"}, {"constant", constantOf(term)}});
    }

    std::vector<std::string> resultsOf(const Term& step) {
        if (step.kind == Kind::Call) return addNode(step);
        return {valueOf(step)};
    }

    std::string addBody(const Term& term) {
        Record& body = addGraph();
        Record* outer = std::exchange(graph_, &body);
        body["parent"] = (*outer)["name"];
        for (const std::string& parameter : term.names) {
            bound_[parameter] = newName();
            body["inputs"].push_back(bound_[parameter]);
        }
        for (const Term& result : term.items) body["outputs"].push_back(valueOf(result));
        graph_ = outer;
        return body["name"];
    }

    /// The tensors in a call's argument join `inputs`.
    Record attributeOf(const Term& term, std::vector<std::string>& inputs) {
        if (term.kind == Kind::Body) return {{"graph", addBody(term)}};
        if (term.kind == Kind::List || term.text == "@tuple" || term.text == "@slice") {
            Record list = Record::array();
            for (const Term& item : term.items) list.push_back(attributeOf(item, inputs));
            if (term.text == "@slice") return {{"slice", list}};
            return list;
        }
        if (term.kind == Kind::Tensor && !takesCalls_) return {{"tensor", constantOf(term)}};
        const bool isBound = term.kind == Kind::Word && bound_.contains(term.text);
        if (term.kind != Kind::Tensor && term.kind != Kind::Call && !isBound) return scalarOf(term);
        inputs.push_back(valueOf(term));
        return {{"input", inputs.size() - 1}};
    }

    std::vector<std::string> addNode(const Term& call) {
        Record node{{"name", newName()}, {"op", call.text}, {"domain", setting_.domain}};
        if (const std::size_t slash = call.text.find('/'); slash != std::string::npos) {
            node["domain"] = call.text.substr(0, slash);
            node["op"] = call.text.substr(slash + 1);
        }
        std::vector<std::string> inputs;
        for (std::size_t position = 0; const Term& argument : call.items) {
            if (!argument.key.empty()) {
                node["attributes"][argument.key] = attributeOf(argument, inputs);
            } else if (takesCalls_) {
                node["attributes"][std::to_string(position++)] = attributeOf(argument, inputs);
            } else {
                inputs.push_back(valueOf(argument));
            }
        }
        std::vector<std::string> outputs;
        for (const Term& declared : call.declared) outputs.push_back(addValue(*graph_, typeOf(declared)));
        while (outputs.size() < call.resultCount) outputs.push_back(newName());
        node["inputs"] = inputs;
        node["outputs"] = outputs;
        (*graph_)["nodes"].push_back(std::move(node));
        return outputs;
    }

    Setting setting_;
    bool takesCalls_;
    bool wantsSymbols_;
    int nameCount_ = 0;
    std::map<std::string, std::string> bound_; ///< the ids of the values that the case has named
    Record symbols_ = Record::array();
    std::deque<Record> graphs_;
    Record* graph_; ///< the one that is being written
};

} // namespace shapescope::test::cases
