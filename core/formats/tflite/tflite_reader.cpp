#include "core/formats/tflite/tflite_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "core/formats/tflite/options.h"
#include "core/io/archive.h"
#include "core/io/flat_buffer.h"
#include "core/model/builder.h"
#include "core/model/decode.h"
#include "core/model/module_path.h"
#include "core/model/remarks.h"

namespace shapescope::tflite {
namespace {

DeclaredType declaredTypeOf(const wire::Tensor& tensor, DTypeNames& dtypes) {
    const std::string_view name = wire::EnumNameElement(tensor.element());
    DeclaredType type{dtypes.named(
        name.empty() ? fmt::format("tflite_type_{}", static_cast<std::uint8_t>(tensor.element())) : asciiLower(name))};
    const auto* sizes = flat::count(tensor.signature()) > 0 ? tensor.signature() : tensor.shape();
    ModelBuilder::checkRank(flat::count(sizes));
    if (flat::count(sizes) == 0 && !tensor.has_rank()) return type; // a scalar of an older file, or an unknown rank
    type.shape.emplace();
    for (const Int size : flat::items(sizes)) type.shape->push_back(size < 0 ? DeclaredDim() : DeclaredDim(size));
    return type;
}

/// The first of the names that the converter has joined, without its last step, which is the operation's own.
std::vector<std::string_view> modulePathOf(std::string_view name) {
    std::vector<std::string_view> steps = enclosingSteps(name.substr(0, name.find(';')));
    std::erase(steps, "");
    return steps;
}

/// Null unless the tensor's scales are another tensor.
const wire::Blockwise* blocksOf(const wire::Tensor& tensor) {
    const wire::Scaling* scaling = tensor.scaling();
    if (!scaling) return nullptr;
    return scaling->scheme_as_Blockwise() ? scaling->scheme_as_Blockwise() : scaling->scheme_as_MultiAxis();
}

class SubgraphReader {
public:
    SubgraphReader(const InputFile& file, const Progress& progress)
        : file_(file),
          progress_(progress),
          root_(flat::verified<wire::Root>(file.bytes(), "the TFLite model")),
          budget_(std::ssize(file.bytes()) + kFreeItems) {}

    Model run() {
        const auto count = static_cast<Int>(flat::count(root_.subgraphs()));
        if (count == 0) throw Error("the TFLite model has no subgraph");
        for (const wire::External* external : flat::items(root_.externals())) externals_[external->id()] = external;
        for (const wire::Signature* signature : flat::items(root_.signatures()))
            signatures_.emplace(signature->subgraph(), signature);
        addSubgraph(0, GraphKind::Main, {});
        for (const auto& [index, signature] : signatures_) {
            if (!done_.contains(index) && index < count) addSubgraph(index, GraphKind::Method, {});
        }
        for (Int index = 0; index < count; ++index) {
            if (!done_.contains(index)) addSubgraph(index, GraphKind::Method, {});
        }
        addMetadata();
        if (const Int size = std::ssize(file_.bytes()); blobBytes_ > 0 && blobBytes_ <= size)
            builder_.model().fileParts = {{"compiled blobs", blobBytes_}, {"all else", size - blobBytes_}};
        if (cutShort_ > 0)
            builder_.notice(Severity::Warning, RuleId::TruncatedFile,
                            fmt::format("The file is cut short at byte {}: the data of {} is missing.",
                                        withThousands(std::ssize(file_.bytes())), counted(cutShort_, "tensor")));
        if (!withoutData_.empty())
            builder_.notice(Severity::Warning, RuleId::MissingWeights,
                            fmt::format("There is no data for {}.", listed(withoutData_, 3)));
        return builder_.finish();
    }

private:
    static constexpr Int kFreeItems = 100'000;

    /// Tables can be shared, so that a small file would unfold into a huge model.
    void spend(std::size_t items) {
        budget_ -= static_cast<Int>(items);
        if (budget_ < 0)
            throw Error("its tables are shared so often that, written out, they exceed the file's own size");
    }

    std::string textOf(const flatbuffers::String* text) {
        spend(text ? text->size() / 4 : 0);
        return flat::text(text);
    }

    std::string_view bytesOfBuffer(Int index) const {
        const wire::Buffer* buffer = flat::at(root_.buffers(), index);
        return !buffer                ? std::string_view()
               : buffer->offset() > 1 ? bytesAt(file_.bytes(), buffer->offset(), buffer->size())
                                      : flat::bytes(buffer->bytes());
    }

    GraphId addSubgraph(Int index, GraphKind kind, GraphId parent) {
        const wire::Subgraph* subgraph = flat::at(root_.subgraphs(), index);
        if (!subgraph)
            throw Error(fmt::format("an operator refers to subgraph {}, which the file does not have", index));
        if (std::ranges::count(open_, index) > 0) throw Error(fmt::format("subgraph {} contains itself", index));
        if (std::ssize(open_) > ModelBuilder::kMaxGraphNesting) throw Error("subgraphs are nested more than 64 deep");
        const std::string name = textOf(subgraph->name());
        const GraphId graph = builder_.addGraph(!name.empty() ? name
                                                : index == 0  ? "main"
                                                              : fmt::format("subgraph_{}", index),
                                                kind, parent);
        open_.push_back(index);
        done_.insert(index);
        std::vector<ValueId> values;
        spend(flat::count(subgraph->inputs()) + flat::count(subgraph->outputs()) + 16);
        for (const wire::Tensor* tensor : flat::items(subgraph->tensors()))
            values.push_back(addTensor(graph, values.size(), *tensor));
        const auto valueAt = [&](Int position) {
            if (position < 0 || position >= std::ssize(values))
                throw Error(fmt::format("subgraph {} refers to tensor {}, but has {}", index, position, values.size()));
            return values[static_cast<std::size_t>(position)];
        };
        for (const Int input : flat::items(subgraph->inputs())) builder_.addInput(valueAt(input));
        for (const wire::Operation* operation : flat::items(subgraph->operations()))
            addOperation(graph, *operation, valueAt);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Value& value = builder_.model().values[values[i]];
            if (!written_.contains(values[i]) && value.kind != ValueKind::Input)
                addData(values[i], *flat::at(subgraph->tensors(), static_cast<Int>(i)));
        }
        for (std::size_t i = 0; i < values.size(); ++i)
            attachScales(values, i, *flat::at(subgraph->tensors(), static_cast<Int>(i)));
        for (const Int output : flat::items(subgraph->outputs())) builder_.addOutput(graph, valueAt(output));
        for (auto [at, end] = signatures_.equal_range(index); at != end; ++at) {
            builder_.model().graphs[graph].metadata.emplace_back("signature", textOf(at->second->key()));
            for (const auto* aliases : {at->second->inputs(), at->second->outputs()}) {
                spend(flat::count(aliases));
                for (const wire::Alias* alias : flat::items(aliases))
                    addAlias(builder_.model().values[valueAt(alias->tensor())], textOf(alias->name()));
            }
        }
        open_.pop_back();
        return graph;
    }

    ValueId addTensor(GraphId graph, std::size_t index, const wire::Tensor& tensor) {
        spend(8);
        const ValueId id = builder_.newValue(graph, std::to_string(index));
        Value& value = builder_.model().values[id];
        value.declared = declaredTypeOf(tensor, builder_.dtypes());
        if (const std::string name = textOf(tensor.name()); !name.empty())
            value.metadata.edit().emplace_back("name", name);
        if (tensor.is_variable()) markState(value);
        const wire::Scaling* scaling = tensor.scaling();
        if (!scaling) return id;
        if (const wire::Blockwise* blocks = blocksOf(tensor))
            value.metadata.edit().emplace_back("quantised", fmt::format("in blocks of {}, with the scales in tensor {}",
                                                                        blocks->block_size(), blocks->scales()));
        if (flat::count(scaling->scales()) == 0) return id;
        spend(flat::count(scaling->scales()) + flat::count(scaling->zero_points()));
        Quantisation numbers{{}, flat::integers(scaling->zero_points()), scaling->axis()};
        for (const float scale : flat::items(scaling->scales())) numbers.scales.push_back(shortestDouble(scale));
        value.quantisation = std::make_shared<Quantisation>(std::move(numbers));
        return id;
    }

    /// Scales and zero points that are tensors of their own are no operands, but a part of their weight.
    void attachScales(const std::vector<ValueId>& values, std::size_t weight, const wire::Tensor& tensor) {
        const wire::Blockwise* blocks = blocksOf(tensor);
        if (!blocks) return;
        for (const Int index : {blocks->scales(), blocks->zero_points()}) {
            if (index < 0 || index >= std::ssize(values) || index == static_cast<Int>(weight)) continue;
            const ValueId id = values[static_cast<std::size_t>(index)];
            Value& part = builder_.model().values[id];
            if (part.kind == ValueKind::Weight && !read_.contains(id) && part.tiedTo().empty())
                markTied(part, std::string(builder_.model().values[values[weight]].label()));
        }
    }

    /// For a tensor that nothing writes: a weight, a state, scratch space, or one that only lends its type.
    void addData(ValueId id, const wire::Tensor& tensor) {
        Value& value = builder_.model().values[id];
        ModelBuilder::checkRank(flat::count(tensor.shape()));
        StoredTensor stored{value.declared->dtype, flat::integers(tensor.shape())};
        const wire::Buffer* buffer = flat::at(root_.buffers(), tensor.buffer());
        const std::string_view bytes = bytesOfBuffer(tensor.buffer());
        const bool isCut = bytes.empty() && buffer && buffer->offset() > 1 && buffer->size() > 0;
        cutShort_ += isCut ? 1 : 0;
        if (const auto external = externals_.find(tensor.external());
            tensor.external() != 0 && external != externals_.end()) {
            placeOutside(stored, *external->second);
        } else if (bytes.empty() && !isCut && stored.elementCount() != 0) {
            value.kind = ValueKind::Weight;
            if (!needed_.contains(id) && !tensor.is_variable()) markState(value);
            if (needed_.contains(id) && !tensor.is_variable()) withoutData_.emplace_back(value.label());
            return;
        } else if (tensor.sparsity()) {
            stored.storedCount = std::ssize(bytes) * 8 / std::max(infoOf(stored.dtype).bits, 1);
            spend(flat::count(tensor.sparsity()->traversal()));
            value.metadata.edit().emplace_back(
                "traversal order", fmt::format("{}", fmt::join(flat::integers(tensor.sparsity()->traversal()), ", ")));
        } else if (!isCut) {
            setElements(stored, bytes);
            if (!bytes.empty())
                stored.place = std::make_shared<DataPlace>(
                    DataPlace{file_.path(), {}, bytes.data() - file_.bytes().data(), std::ssize(bytes)});
        }
        if (!bytes.empty()) {
            const auto [first, isFirst] = firstUsers_.try_emplace(tensor.buffer(), id);
            if (!isFirst) markTied(value, std::string(builder_.model().values[first->second].label()));
        }
        value.declared = {};
        builder_.addWeight(id, std::move(stored));
    }

    void placeOutside(StoredTensor& stored, const wire::External& external) {
        const wire::DataFile* file = flat::at(root_.files(), external.file());
        const auto clamped = [](std::uint64_t number) {
            return static_cast<Int>(std::min<std::uint64_t>(number, kMaxInt));
        };
        const ExternalData where{file ? textOf(file->name()) : "", clamped(external.offset()),
                                 clamped(external.length())};
        const auto path = pathBeside(file_.path(), where.location);
        std::error_code missing;
        if (path && std::filesystem::exists(*path, missing)) {
            stored.place = std::make_shared<DataPlace>(DataPlace{*path, {}, where.offset, where.length});
            if (std::ranges::count(builder_.model().companions, *path) == 0)
                builder_.model().companions.push_back(*path);
        } else if (const std::string name = "the tensors in " + where.location;
                   withoutData_.empty() || withoutData_.back() != name) {
            withoutData_.push_back(name);
        }
        stored.external = where;
    }

    void addOperation(GraphId graph, const wire::Operation& operation, const std::function<ValueId(Int)>& valueAt) {
        progress_.throwIfCancelled();
        const wire::Code* code = flat::at(root_.codes(), operation.code());
        if (!code)
            throw Error(fmt::format("an operator has code {}, but the file lists {}", operation.code(),
                                    flat::count(root_.codes())));
        const auto builtin = static_cast<wire::Builtin>(std::max<int>(code->short_code(), code->code()));
        Node node{.op = builtin == wire::Builtin::CUSTOM ? textOf(code->custom()) : wire::EnumNameBuiltin(builtin),
                  .graph = graph};
        if (node.op.empty()) node.op = fmt::format("BUILTIN_{}", static_cast<int>(builtin));
        spend(8 + flat::count(operation.inputs()) + flat::count(operation.outputs()) +
              flat::count(operation.custom()) / 2 +
              bytesAt(file_.bytes(), operation.custom_offset(), operation.custom_size()).size() / 2);
        for (const Int input : flat::items(operation.inputs()))
            read_.insert(node.inputs.emplace_back(input == -1 ? ValueId() : valueAt(input)));
        // An accelerator's operator takes its scratch space as an input.
        if (builtin != wire::Builtin::CUSTOM || node.op.starts_with("Flex"))
            needed_.insert(node.inputs.begin(), node.inputs.end());
        for (const Int output : flat::items(operation.outputs()))
            written_.insert(node.outputs.emplace_back(output == -1 ? ValueId() : valueAt(output)));
        if (code->version() > 1) node.metadata.edit().emplace_back("version", std::to_string(code->version()));
        if (!node.outputs.empty() && node.outputs[0])
            node.scope =
                builder_.scope(modulePathOf(lookUp(builder_.model().values[node.outputs[0]].metadata, "name")));
        // What the converter has put in has no module in its name, and goes with the node before it.
        const NodeId before =
            node.inputs.empty() || !node.inputs[0] ? NodeId() : builder_.model().values[node.inputs[0]].producer;
        if (!node.scope && before) node.scope = builder_.model().nodes[before].scope;
        node.attributes = optionsOf(operation, node.op, file_.bytes());
        for (const Attribute& option : node.attributes)
            spend(asArgument(option.data).items.size() + asArgument(option.data).text.size() / 4);
        if (builtin != wire::Builtin::CUSTOM) addBodies(node);
        if (const Attribute* blob = node.attribute("blob_bytes"))
            blobBytes_ += std::clamp<Int>(asArgument(blob->data).integer, 0, std::ssize(file_.bytes()));
        builder_.addNode(std::move(node));
    }

    /// A subgraph that is called is shared by its callers; one that is a branch or a loop's body is each node's own.
    void addBodies(Node& node) {
        for (Attribute& option : node.attributes) {
            const Argument index = asArgument(option.data);
            if (option.name == "subgraph" || option.name == "decomposition_subgraph_index") {
                if (!functions_.contains(index.integer))
                    functions_.emplace(index.integer, addSubgraph(index.integer, GraphKind::Function, {}));
                node.function = functions_[index.integer];
            } else if (option.name.ends_with("_subgraph_index")) {
                option = {option.name.substr(0, option.name.rfind('_')),
                          addSubgraph(index.integer, GraphKind::Body, node.graph)};
            } else if (option.name == "branch_subgraph_indices") {
                std::vector<GraphId> branches;
                for (const Argument& each : index.items)
                    branches.push_back(addSubgraph(each.integer, GraphKind::Body, node.graph));
                option = {"branches", std::move(branches)};
            }
        }
        std::erase_if(node.attributes, [](const Attribute& option) {
            return option.name == "subgraph" || option.name == "decomposition_subgraph_index";
        });
    }

    void addMetadata() {
        constexpr std::size_t kLongestNote = 200;
        Metadata& metadata = builder_.model().metadata;
        metadata.emplace_back("schema version", std::to_string(root_.version()));
        if (root_.description()) metadata.emplace_back("description", textOf(root_.description()));
        for (const wire::Note* note : flat::items(root_.notes())) {
            const std::string_view bytes = bytesOfBuffer(note->buffer());
            const std::string_view text =
                bytes.size() > kLongestNote ? "" : bytes.substr(0, bytes.find_last_not_of('\0') + 1);
            const bool isText = !text.empty() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
            metadata.emplace_back(textOf(note->name()),
                                  isText ? std::string(text) : counted(std::ssize(bytes), "byte"));
        }
        try {
            metadata.emplace_back("attached files", listed(Archive(file_.path()).names()));
        } catch (const Error&) {
            return; // most models have no zip of labels behind them
        }
    }

    const InputFile& file_;
    const Progress& progress_;
    const wire::Root& root_;
    Int budget_;
    ModelBuilder builder_{"tflite"};
    std::multimap<Int, const wire::Signature*> signatures_;
    std::map<std::uint32_t, const wire::External*> externals_;
    std::map<std::uint32_t, ValueId> firstUsers_; ///< of each buffer
    std::map<Int, GraphId> functions_;
    std::set<Int> done_;
    std::vector<Int> open_;
    std::set<ValueId> read_;
    std::set<ValueId> needed_; ///< read by an operator that is known to want its elements
    std::set<ValueId> written_;
    std::vector<std::string> withoutData_;
    Int cutShort_ = 0;
    Int blobBytes_ = 0;
};

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    return head.size() >= 8 && head.substr(4, 4) == "TFL3";
}

Model read(const InputFile& file, const Progress& progress) {
    return SubgraphReader(file, progress).run();
}

} // namespace shapescope::tflite
