#include "core/edit/onnx/declarations.h"

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "core/edit/onnx/new_records.h"
#include "core/symbolic/parse.h"

namespace shapescope::onnx {
namespace {

using RecordsByName = std::unordered_map<std::string_view, Record*>;

/// The TypeProto.Tensor inside all the containers of a ValueInfoProto; null if there is none.
Record* tensorTypeIn(Record& info) {
    constexpr int kMostContainers = 32;
    Record* type = info.message(info_field::Type);
    for (int depth = 0; type && depth <= kMostContainers; ++depth) {
        if (Record* tensor = type->message(type_field::Tensor)) return tensor;
        if (Record* sparse = type->message(type_field::Sparse)) return sparse;
        Record* holder = type->message(type_field::Sequence);
        if (!holder) holder = type->message(type_field::Optional);
        if (Record* map = type->message(type_field::Map)) {
            type = map->message(map_field::Value);
        } else {
            type = holder ? holder->message(container_field::Item) : nullptr;
        }
    }
    return nullptr;
}

std::vector<Record*> dimsIn(Record& info) {
    Record* tensor = tensorTypeIn(info);
    Record* shape = tensor ? tensor->message(tensor_type_field::Shape) : nullptr;
    return shape ? shape->messages(shape_field::Dim) : std::vector<Record*>();
}

/// The one member of a TypeProto's `oneof`.
Record& onlyKind(Record& type, Record::Number kind) {
    using namespace type_field;
    for (const Record::Number other : {Tensor, Sequence, Map, Opaque, Sparse, Optional}) {
        if (other != kind) type.remove(other);
    }
    return type.ensure(kind);
}

Record& makeTensorType(Record& info, const std::vector<Container>& containers) {
    using Kind = Container::Kind;
    Record* type = &info.ensure(info_field::Type);
    for (const Container& container : containers) {
        if (container.kind == Kind::Sparse) return onlyKind(*type, type_field::Sparse);
        if (container.kind == Kind::Map) {
            Record& map = onlyKind(*type, type_field::Map);
            map.set(map_field::Key, codeOf(container.key));
            type = &map.ensure(map_field::Value);
            continue;
        }
        const Record::Number kind = container.kind == Kind::Sequence ? type_field::Sequence : type_field::Optional;
        type = &onlyKind(*type, kind).ensure(container_field::Item);
    }
    return onlyKind(*type, type_field::Tensor);
}

void writeDim(Record& record, const DeclaredDim& dim) {
    if (const auto* size = std::get_if<Int>(&dim)) {
        record.set(dim_field::Size, *size);
    } else {
        record.remove(dim_field::Size);
    }
    if (const auto* name = std::get_if<std::string>(&dim)) {
        record.set(dim_field::Name, *name);
    } else {
        record.remove(dim_field::Name);
    }
}

void writeType(Record& info, const DeclaredType& type) {
    Record& tensor = makeTensorType(info, type.containers);
    if (codeOf(type.dtype) != 0) tensor.set(tensor_type_field::DataType, codeOf(type.dtype));
    if (!type.shape) return tensor.remove(tensor_type_field::Shape);
    Record& shape = tensor.ensure(tensor_type_field::Shape);
    if (shape.messages(shape_field::Dim).size() != type.shape->size()) {
        shape.remove(shape_field::Dim);
        for (std::size_t axis = 0; axis < type.shape->size(); ++axis) shape.addMessage(shape_field::Dim);
    }
    const std::vector<Record*> dims = shape.messages(shape_field::Dim);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) writeDim(*dims[axis], (*type.shape)[axis]);
}

bool holdsKind(const TensorType& type, Container::Kind kind) {
    return std::ranges::count(*type.containers, kind, &Container::kind) > 0;
}

RecordsByName inputsByName(Draft& draft) {
    RecordsByName inputs;
    for (Record* input : draft.main().messagesOfGraph(graph_field::Input))
        inputs[input->text(info_field::Name)] = input;
    return inputs;
}

Int declareInGraph(const Model& model, const Draft::LinkedGraph& linked, bool mayAdd, TypeDeclarer& declarer) {
    std::unordered_map<std::string_view, ValueId> values;
    for (const ValueId id : model.graphs[linked.id].values) {
        if (model.values[id].kind != ValueKind::Weight && !model.isEntryInput(id)) values[model.values[id].name] = id;
    }
    std::unordered_set<ValueId> done;
    for (Record* info : linked.graph.declarations()) {
        const auto found = values.find(info->text(info_field::Name));
        if (found != values.end() && declarer.declare(*info, found->second)) done.insert(found->second);
    }
    for (const ValueId id : model.graphs[linked.id].values) {
        if (!mayAdd || !model.values[id].producer || done.contains(id)) continue;
        Record info;
        info.add(info_field::Name, model.values[id].name);
        if (!declarer.declare(info, id)) continue;
        linked.graph.record->addMessage(linked.graph.infoField(), std::move(info));
        done.insert(id);
    }
    return std::ssize(done);
}

std::string withReplacedWords(std::string_view text, const NewNames& replacements) {
    const auto isInWord = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
    std::string result;
    while (!text.empty()) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
        const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
        const auto found = replacements.find(word);
        result += found == replacements.end() ? word : found->second;
        text.remove_prefix(word.size());
    }
    return result;
}

} // namespace

TypeDeclarer::TypeDeclarer(Draft& draft)
    : draft_(draft),
      model_(draft.model()),
      inference_(draft.inference()),
      isMentioned_(inference_.symbols.size(), false) {
    for (const std::string& name : declaredSizeNames(draft)) symbolNames_.take(name);
}

DeclaredDim TypeDeclarer::dimOf(Expr size, const DeclaredDim& stated, bool mayMakeUp) {
    if (size.constant() >= 0) return *size.constant();
    if (!size.isSymbolic()) {
        // Inference has already taken whatever it can believe of the file's word.
        if (!mayMakeUp) return {};
        const auto* name = std::get_if<std::string>(&stated);
        return name && name->starts_with("unk_") ? *name : symbolNames_.make("unk_");
    }
    for (const SymbolId symbol : symbolsOf(size)) isMentioned_[symbol] = true;
    const SymbolId symbol = asSymbol(size);
    if (symbol && inference_.symbols[symbol].input && !inference_.symbols[symbol].label.empty())
        return inference_.symbols[symbol].label;
    return print(size, inference_.names);
}

bool TypeDeclarer::declare(Record& info, ValueId value) {
    const TensorType& inferred = inference_.types[value];
    if (codeOf(inferred.dtype) == 0 || holdsKind(inferred, Container::Kind::Opaque)) return false;
    const DeclaredType& stated = model_.values[value].declared;
    DeclaredType type{inferred.dtype, {}, inferred.containers};
    if (holdsKind(inferred, Container::Kind::Map)) {
        type.shape = stated.shape;
    } else if (inferred.shape) {
        // A name says that sizes are equal, which those of a sequence's items, or of two calls, need not be.
        const bool mayMakeUp = inferred.isTensor() && model_.values[value].graph == Model::kMainGraph;
        const bool hasSameRank = stated.shape && stated.shape->size() == inferred.shape->size();
        type.shape.emplace();
        for (const Dim& dim : *inferred.shape) {
            const DeclaredDim before = hasSameRank ? (*stated.shape)[type.shape->size()] : DeclaredDim();
            type.shape->push_back(dimOf(dim.size, before, mayMakeUp));
        }
    }
    writeType(info, type);
    return true;
}

void TypeDeclarer::nameInputAxes() {
    nameAxesOf(draft_, isMentioned_);
}

Int declareTypes(Draft& draft, Declared which) {
    constexpr Int kFirstWithTypesInFunctions = 10;
    const bool functionsHaveTypes = draft.irVersion() >= kFirstWithTypesInFunctions;
    TypeDeclarer declarer(draft);
    Int count = 0;
    for (const Draft::LinkedGraph& linked : draft.linkedGraphs()) {
        const bool mayAdd = which == Declared::All && (functionsHaveTypes || !linked.graph.isFunction);
        count += declareInGraph(draft.model(), linked, mayAdd, declarer);
    }
    declarer.nameInputAxes();
    draft.changed();
    return count;
}

void declareInputs(Draft& draft, const Assumptions& assumptions) {
    for (Record* info : draft.main().declarations()) {
        const auto found = assumptions.inputs.find(std::string(info->text(info_field::Name)));
        if (found != assumptions.inputs.end()) writeType(*info, found->second);
    }
    draft.changed();
}

void forgetSizes(Draft& draft) {
    for (const GraphRecord& graph : graphsOf(draft.file())) {
        const std::vector<std::string_view> weights = graph.weightNames();
        std::unordered_set<std::string_view> spared(weights.begin(), weights.end());
        if (graph.record == draft.main().record) {
            for (const auto& [name, input] : inputsByName(draft)) spared.insert(name);
        }
        for (Record* info : graph.declarations()) {
            if (spared.contains(info->text(info_field::Name))) continue;
            for (Record* dim : dimsIn(*info)) writeDim(*dim, {});
        }
    }
    draft.changed();
}

void nameAxesOf(Draft& draft, const IdVector<SymbolId, bool>& symbols) {
    const Model& model = draft.model();
    const Inference& inference = draft.inference();
    const RecordsByName inputs = inputsByName(draft);
    for (const ValueId input : model.mainGraph().inputs) {
        const auto record = inputs.find(model.values[input].name);
        const std::optional<Shape>& shape = inference.types[input].shape;
        if (record == inputs.end() || !shape) continue;
        const std::vector<Record*> dims = dimsIn(*record->second);
        for (std::size_t axis = 0; axis < std::min(dims.size(), shape->size()); ++axis) {
            const SymbolId symbol = asSymbol((*shape)[axis].size);
            if (symbol && symbols[symbol] && inference.symbols[symbol].label.empty())
                writeDim(*dims[axis], inference.names[symbol]);
        }
    }
}

void replaceSymbols(Draft& draft, const NewNames& replacements) {
    const auto valueOf = [](std::string_view text) { return parseExpr(text, [](std::string_view) { return Expr(); }); };
    const std::vector<std::string> names = declaredSizeNames(draft);
    std::map<std::string_view, DeclaredDim> changed;
    for (const std::string& name : names) {
        const auto whole = replacements.find(name);
        if (whole == replacements.end() && !valueOf(name)) continue;
        const std::string text = whole == replacements.end() ? withReplacedWords(name, replacements) : whole->second;
        if (text == name) continue;
        const MaybeInt size = valueOf(text).value_or(Expr()).constant();
        changed[name] = size >= 0 ? DeclaredDim(*size) : DeclaredDim(text);
    }
    for (const GraphRecord& graph : graphsOf(draft.file())) {
        for (Record* info : graph.declarations()) {
            for (Record* dim : dimsIn(*info)) {
                const auto found = changed.find(dim->text(dim_field::Name));
                if (found != changed.end()) writeDim(*dim, found->second);
            }
        }
    }
    draft.changed();
}

std::vector<std::string> declaredSizeNames(Draft& draft) {
    std::unordered_set<std::string_view> names;
    for (const GraphRecord& graph : graphsOf(draft.file())) {
        for (Record* info : graph.declarations()) {
            for (const Record* dim : dimsIn(*info)) names.insert(dim->text(dim_field::Name));
        }
    }
    names.erase("");
    return {names.begin(), names.end()};
}

} // namespace shapescope::onnx
