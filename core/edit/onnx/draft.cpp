#include "core/edit/onnx/draft.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/formats/onnx/onnx_reader.h"

namespace shapescope::onnx {
namespace {

std::filesystem::file_time_type lastWritten(const std::filesystem::path& path) {
    std::error_code absent;
    return std::filesystem::last_write_time(path, absent);
}

/// A model that was read without its weights does not know where they are, but the original does.
void restoreWeights(const Model& original, Model& model) {
    std::unordered_map<std::string_view, TensorPtr> constants;
    for (const ValueId id : original.mainGraph().values) {
        if (original.values[id].constant) constants.emplace(original.values[id].name, original.values[id].constant);
    }
    for (const ValueId id : model.mainGraph().values) {
        Value& value = model.values[id];
        const auto found = constants.find(value.name);
        if (!value.constant || found == constants.end() || !found->second->place) continue;
        if (found->second->dims != value.constant->dims || found->second->dtype != value.constant->dtype) continue;
        value.constant = found->second;
        if (value.producer) model.nodes[value.producer].attributes.front().data = found->second;
    }
}

void linkBodies(const Node& node, Record& record, std::vector<Draft::LinkedGraph>& linked) {
    const std::vector<Record*> attributes = record.messages(node_field::Attribute);
    for (std::size_t i = 0; i < attributes.size(); ++i) {
        const Attribute::Data& data = node.attributes[i].data;
        if (const auto* body = std::get_if<GraphId>(&data))
            linked.push_back({*body, {attributes[i]->message(attribute_field::Graph)}});
        const auto* several = std::get_if<std::vector<GraphId>>(&data);
        if (!several) continue;
        // A field of another kind in between makes the reader forget those before it.
        const std::vector<Record*> bodies = attributes[i]->messages(attribute_field::Graphs);
        const std::size_t first = bodies.size() - several->size();
        for (std::size_t k = 0; k < several->size(); ++k) linked.push_back({(*several)[k], {bodies[first + k]}});
    }
}

} // namespace

bool isSmallTensor(const Record& tensor) {
    return productOf(tensor.integers(tensor_field::Dims)).value_or(kMaxInt) <= kMaxSmallElements;
}

Draft::Draft(const std::filesystem::path& path, const Progress& progress)
    : progress_(progress),
      written_(lastWritten(path)),
      source_(path),
      original_(std::make_shared<const Model>(read(source_, progress))),
      file_(source_.bytes()),
      model_(original_) {
    if (file_.texts(model_field::Graph).size() > 1)
        throw Error("the file holds several main graphs, which other tools would merge");
}

void Draft::throwIfSourceChanged() const {
    source_.throwIfCut();
    if (lastWritten(source_.path()) != written_) throw Error("the file changed while it was being copied");
}

const Model& Draft::model() {
    if (!isStale_) return *model_;
    Model fresh = readBytes(withoutWeights(), source_.path(), progress_);
    restoreWeights(*original_, fresh);
    inference_.reset();
    model_ = std::make_shared<const Model>(std::move(fresh));
    isStale_ = false;
    return *model_;
}

const Inference& Draft::inference() {
    const Model& current = model();
    if (!inference_) inference_ = infer(current, {}, progress_);
    return *inference_;
}

std::vector<Draft::LinkedGraph> Draft::linkedGraphs() {
    const Model& current = model();
    std::vector<LinkedGraph> linked{{Model::kMainGraph, main()}};
    const std::vector<Record*> functions = file_.messages(model_field::Function);
    for (const GraphId id : current.graphs.ids()) {
        if (current.graphs[id].kind == GraphKind::Function)
            linked.push_back({id, {functions[linked.size() - 1], true}});
    }
    for (std::size_t i = 0; i < linked.size(); ++i) {
        const std::vector<NodeId>& ids = current.graphs[linked[i].id].nodes;
        const std::vector<Record*> nodes = linked[i].graph.nodes();
        for (std::size_t k = 0; k < ids.size(); ++k) linkBodies(current.nodes[ids[k]], *nodes[k], linked);
    }
    return linked;
}

std::string Draft::newName(const std::string& name) {
    if (!names_) {
        names_.emplace();
        for (const Value& value : original_->values) names_->take(value.name);
    }
    return names_->make(name);
}

std::string Draft::withoutWeights() {
    using namespace tensor_field;
    for (Record* tensor : tensorsOf(file_)) {
        if (isSmallTensor(*tensor)) continue;
        for (const Record::Number data : {FloatData, Int32Data, StringData, Int64Data, RawData, DoubleData, UInt64Data})
            tensor->markBulk(data);
    }
    std::string bytes;
    file_.write([&](std::string_view part) { bytes += part; }, Record::Bulk::LeftOut);
    return bytes;
}

} // namespace shapescope::onnx
