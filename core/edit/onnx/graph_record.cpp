#include "core/edit/onnx/graph_record.h"

#include <algorithm>

namespace shapescope::onnx {
namespace {

template <typename Item>
void appendAll(std::vector<Item>& all, const std::vector<Item>& more) {
    all.insert(all.end(), more.begin(), more.end());
}

void addBodiesOfAttribute(Record& attribute, std::vector<GraphRecord>& bodies) {
    for (const Record::Number number : {attribute_field::Graph, attribute_field::Graphs}) {
        for (Record* body : attribute.messages(number)) bodies.push_back({body});
    }
}

void addPartsOfSparse(const std::vector<Record*>& sparses, std::vector<Record*>& tensors) {
    for (Record* sparse : sparses) {
        appendAll(tensors, sparse->messages(sparse_field::Values));
        appendAll(tensors, sparse->messages(sparse_field::Indices));
    }
}

std::vector<Record*> attributesOf(const GraphRecord& graph) {
    std::vector<Record*> attributes;
    if (graph.isFunction) attributes = graph.record->messages(function_field::Default);
    for (Record* node : graph.nodes()) appendAll(attributes, node->messages(node_field::Attribute));
    return attributes;
}

/// Only the names that a body sees from outside. Copying the map is spared unless the body hides one of them.
void renameCaptured(const GraphRecord& body, const NewNames& names) {
    const std::vector<std::string_view> own = body.definedNames();
    if (std::ranges::none_of(own, [&](std::string_view name) { return names.contains(name); }))
        return body.rename(names);
    NewNames visible = names;
    for (const std::string_view name : own) visible.erase(std::string(name));
    body.rename(visible);
}

} // namespace

Record::Number GraphRecord::nodeField() const {
    return isFunction ? Record::Number{function_field::Node} : Record::Number{graph_field::Node};
}

Record::Number GraphRecord::infoField() const {
    return isFunction ? Record::Number{function_field::ValueInfo} : Record::Number{graph_field::ValueInfo};
}

std::vector<Record*> GraphRecord::messagesOfGraph(Record::Number number) const {
    return isFunction ? std::vector<Record*>() : record->messages(number);
}

std::vector<Record*> GraphRecord::declarations() const {
    std::vector<Record*> all = messagesOfGraph(graph_field::Input);
    appendAll(all, messagesOfGraph(graph_field::Output));
    appendAll(all, record->messages(infoField()));
    return all;
}

std::vector<std::string_view> GraphRecord::outputNames() const {
    if (isFunction) return record->texts(function_field::Output);
    std::vector<std::string_view> names;
    for (const Record* output : record->messages(graph_field::Output)) names.push_back(output->text(info_field::Name));
    return names;
}

std::vector<std::string_view> GraphRecord::weightNames() const {
    std::vector<std::string_view> names;
    for (const Record* tensor : messagesOfGraph(graph_field::Initializer))
        names.push_back(tensor->text(tensor_field::Name));
    for (Record* sparse : messagesOfGraph(graph_field::Sparse)) names.push_back(nameOfSparse(*sparse));
    return names;
}

std::vector<std::string_view> GraphRecord::definedNames() const {
    std::vector<std::string_view> names = isFunction ? record->texts(function_field::Input) : weightNames();
    for (const Record* input : messagesOfGraph(graph_field::Input)) names.push_back(input->text(info_field::Name));
    for (const Record* node : nodes()) appendAll(names, node->texts(node_field::Output));
    std::erase(names, std::string_view());
    return names;
}

void GraphRecord::rename(const NewNames& names) const {
    if (names.empty()) return;
    const auto replacement = [&](std::string_view name) {
        const auto found = names.find(name);
        return found == names.end() ? nullptr : &found->second;
    };
    for (Record* info : declarations()) info->replaceTexts(info_field::Name, replacement);
    for (Record* tensor : messagesOfGraph(graph_field::Initializer))
        tensor->replaceTexts(tensor_field::Name, replacement);
    for (Record* sparse : messagesOfGraph(graph_field::Sparse)) {
        for (Record* values : sparse->messages(sparse_field::Values))
            values->replaceTexts(tensor_field::Name, replacement);
    }
    for (Record* annotation : messagesOfGraph(graph_field::Quantisation)) {
        annotation->replaceTexts(annotation_field::Tensor, replacement);
        for (Record* entry : annotation->messages(annotation_field::Parameters))
            entry->replaceTexts(entry_field::Value, replacement);
    }
    for (Record* node : nodes()) {
        node->replaceTexts(node_field::Input, replacement);
        node->replaceTexts(node_field::Output, replacement);
        for (Record* devices : node->messages(node_field::Devices)) {
            for (Record* sharding : devices->messages(devices_field::Sharding))
                sharding->replaceTexts(sharding_field::Tensor, replacement);
        }
        for (const GraphRecord& body : bodiesOf(*node)) renameCaptured(body, names);
    }
}

std::vector<GraphRecord> bodiesOf(Record& node) {
    std::vector<GraphRecord> bodies;
    for (Record* attribute : node.messages(node_field::Attribute)) addBodiesOfAttribute(*attribute, bodies);
    return bodies;
}

std::vector<GraphRecord> graphsOf(Record& model) {
    std::vector<GraphRecord> graphs{{&model.ensure(model_field::Graph)}};
    for (Record* function : model.messages(model_field::Function)) graphs.push_back({function, true});
    for (Record* training : model.messages(model_field::Training)) {
        for (const Record::Number number : {training_field::Initialisation, training_field::Algorithm}) {
            for (Record* graph : training->messages(number)) graphs.push_back({graph});
        }
    }
    for (std::size_t i = 0; i < graphs.size(); ++i) {
        for (Record* attribute : attributesOf(graphs[i])) addBodiesOfAttribute(*attribute, graphs);
    }
    return graphs;
}

std::vector<Record*> tensorsOf(Record& model) {
    std::vector<Record*> tensors;
    for (const GraphRecord& graph : graphsOf(model)) {
        appendAll(tensors, graph.messagesOfGraph(graph_field::Initializer));
        addPartsOfSparse(graph.messagesOfGraph(graph_field::Sparse), tensors);
        for (Record* attribute : attributesOf(graph)) {
            appendAll(tensors, attribute->messages(attribute_field::Tensor));
            appendAll(tensors, attribute->messages(attribute_field::Tensors));
            addPartsOfSparse(attribute->messages(attribute_field::Sparse), tensors);
            addPartsOfSparse(attribute->messages(attribute_field::Sparses), tensors);
        }
    }
    return tensors;
}

std::string_view nameOfSparse(Record& sparse) {
    const Record* values = sparse.message(sparse_field::Values);
    return values ? values->text(tensor_field::Name) : std::string_view();
}

} // namespace shapescope::onnx
