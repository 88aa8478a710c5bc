#include <bit>

#include "core/formats/executorch/method.h"
#include "core/io/bytes.h"
#include "core/model/call_draft.h"
#include "core/model/decode.h"
#include "core/model/flat_fields.h"
#include "xnnpack_generated.h"

namespace shapescope::executorch {
namespace {

struct XnnType {
    std::string_view name;
    DType dtype;
};

constexpr auto kXnnTypes = std::to_array<XnnType>({{"invalid", DType::Unknown},
                                                   {"fp32", DType::Float32},
                                                   {"fp16", DType::Float16},
                                                   {"qint8", DType::Int8},
                                                   {"quint8", DType::UInt8},
                                                   {"qint32", DType::Int32},
                                                   {"qcint8", DType::Int8},
                                                   {"qcint32", DType::Int32},
                                                   {"qcint4", DType::UInt4},
                                                   {"qdint8", DType::Int8},
                                                   {"qbint4", DType::UInt4},
                                                   {"qpint8", DType::Int8},
                                                   {"int32", DType::Int32},
                                                   {"pfp32", DType::Float32},
                                                   {"bf16", DType::BFloat16}});

/// Of float32 or bfloat16, which is the upper half of one.
std::vector<double> scalesFromBytes(std::string_view bytes, DType dtype) {
    const std::size_t width = dtype == DType::Float32 ? 4 : 2;
    std::vector<double> scales;
    ByteReader reader(bytes, "the scales");
    while (scales.size() < bytes.size() / width) {
        const std::uint32_t bits =
            width == 4 ? reader.read<std::uint32_t>() : std::uint32_t{reader.read<std::uint16_t>()} << 16U;
        scales.push_back(shortestDouble(std::bit_cast<float>(bits)));
    }
    return scales;
}

/// The numbers of a window are fields of their own, and read better as lists.
void addSetting(Node& node, Attribute field) {
    static constexpr auto kLists =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"pad_", "pads"},
                                                                      {"kernel_", "kernel_shape"},
                                                                      {"stride_", "strides"},
                                                                      {"dilation_", "dilations"},
                                                                      {"extra_", "output_padding"}});
    for (const auto& [start, name] : kLists) {
        if (!field.name.starts_with(start)) continue;
        if (!node.attribute(name)) node.attributes.push_back({std::string(name), std::vector<Int>()});
        return std::get<std::vector<Int>>(node.attributes.back().data).push_back(std::get<Int>(field.data));
    }
    node.attributes.push_back(std::move(field));
}

class BlobReader {
public:
    BlobReader(ProgramFile& file, std::string_view blob, ModelBuilder& builder)
        : file_(file), builder_(builder), model_(builder.model()) {
        if (hasMark(blob, "XH00")) {
            ByteReader header(blob, "the blob");
            header.take(10);
            const auto graphOffset = header.read<std::uint32_t>();
            const auto graphSize = header.read<std::uint32_t>();
            constants_ = blob.substr(std::min<std::size_t>(header.read<std::uint32_t>(), blob.size()));
            blob = blob.substr(std::min<std::size_t>(graphOffset, blob.size()), graphSize);
        }
        aligned_ = blob;
        root_ = &flat::verified<xnn::Blob>(aligned_, "its XNNPACK blob");
    }

    GraphId read(GraphId parent, bool bounded) {
        for (const xnn::Slot* slot : flat::items(root_->slots())) {
            if (const xnn::Plain* tensor = tensorOf(*slot)) ModelBuilder::checkRank(flat::count(tensor->sizes()));
        }
        graph_ = builder_.addGraph("xnnpack", GraphKind::Body, parent);
        std::array<std::map<std::uint32_t, ValueId>, 2>
            ends; // inputs and outputs, in the order of the call's arguments
        for (const xnn::Slot* slot : flat::items(root_->slots())) {
            const xnn::Plain* tensor = tensorOf(*slot);
            if (!tensor || ids_.contains(tensor->id())) continue;
            const ValueId id = ids_[tensor->id()] = addValue(*slot, *tensor, bounded);
            if ((tensor->flags() & 3U) != 0) ends.at((tensor->flags() & 1U) != 0 ? 0 : 1)[tensor->external()] = id;
        }
        for (const auto& [position, id] : ends[0]) builder_.addInput(id);
        for (const xnn::Step* step : flat::items(root_->steps())) addStep(*step);
        for (const auto& [position, id] : ends[1]) builder_.addOutput(graph_, id);
        for (const ValueId id : model_.graphs[graph_].values) {
            if (Value& value = model_.values[id]; !value.producer && value.kind == ValueKind::Intermediate)
                value.kind = ValueKind::Weight;
        }
        return graph_;
    }

private:
    static const xnn::Plain* tensorOf(const xnn::Slot& slot) {
        return slot.stored_as_Quantised() ? slot.stored_as_Quantised()->tensor() : slot.stored_as_Plain();
    }

    void locate(StoredTensor& stored, std::uint32_t index) {
        const xnn::Data* data = flat::at(root_->data(), index);
        if (data && flat::count(data->key()) > 0) {
            file_.locate(stored, flat::text(data->key()));
        } else if (data) {
            file_.locate(stored, constants_.substr(std::min<std::uint64_t>(data->offset(), constants_.size())));
        }
    }

    /// Older blobs list the scales; newer ones keep them as data of this dtype.
    template <typename Record>
    void addScales(Value& value, const Record& record, DType dtype) {
        std::vector<double> scales;
        if (record.scale_data() == 0) {
            for (const float scale : flat::items(record.scales())) scales.push_back(shortestDouble(scale));
        } else {
            StoredTensor stored{dtype, {Int{record.scale_count()}}};
            locate(stored, record.scale_data());
            scales = scalesFromBytes(file_.scaleBytes(stored), dtype);
            if (scales.empty())
                value.metadata.edit().emplace_back("scales", withThousands(stored.dims[0]) + ", not read");
        }
        if (!scales.empty())
            value.quantisation = std::make_shared<Quantisation>(Quantisation{std::move(scales), {}, record.axis()});
    }

    void addScaling(Value& value, const xnn::Quantised& record) {
        if (const auto* whole = record.scaling_as_PerTensor()) {
            value.quantisation =
                std::make_shared<Quantisation>(Quantisation{{shortestDouble(whole->scale())}, {whole->zero_point()}});
        } else if (const auto* channels = record.scaling_as_PerChannel()) {
            addScales(value, *channels, DType::Float32);
        } else if (const auto* groups = record.scaling_as_PerGroup()) {
            value.metadata.edit().emplace_back(
                "quantised", fmt::format("with a scale for each group of {} in a channel", groups->group_size()));
            addScales(value, *groups, DType::BFloat16);
        }
    }

    ValueId addValue(const xnn::Slot& slot, const xnn::Plain& tensor, bool bounded) {
        // The prefix keeps them apart from the method's values, which a body can see.
        const ValueId id = builder_.newValue(graph_, fmt::format("x{}", tensor.id()));
        const auto code = static_cast<std::size_t>(tensor.dtype());
        const XnnType type = kXnnTypes.at(code < kXnnTypes.size() ? code : 0);
        const std::vector<Int> dims = flat::integers(tensor.sizes());
        Value& value = model_.values[id];
        value.declared = DeclaredType{type.dtype, std::vector<DeclaredDim>(dims.begin(), dims.end())};
        value.declared.edit().isUpperBound = bounded && tensor.data() == 0;
        value.metadata.edit().emplace_back("XNNDatatype", type.name);
        if (const xnn::Quantised* quantised = slot.stored_as_Quantised()) addScaling(value, *quantised);
        if (tensor.data() == 0) return id;
        StoredTensor stored{type.dtype, dims};
        locate(stored, tensor.data());
        file_.addWeight(id, std::move(stored));
        return id;
    }

    void addStep(const xnn::Step& step) {
        const auto choice = static_cast<std::size_t>(step.operation_type());
        const std::string_view name = xnn::EnumNameOperation(step.operation_type());
        Node node{.op = name.empty() ? fmt::format("XNN{}", choice) : std::string(name),
                  .domain = std::string("xnnpack"),
                  .graph = graph_};
        const bool joins = name.starts_with("XNNConcatenate");
        for (Attribute& field : flat::fieldsOfMember(*xnn::OperationTypeTable(), choice, step.operation())) {
            const bool isInput = field.name.starts_with("in_");
            if (!isInput && !field.name.starts_with("out_")) {
                if (field.name != "rank" && field.name != "flags") addSetting(node, std::move(field));
                continue;
            }
            const auto found = ids_.find(std::get<Int>(field.data));
            if (found == ids_.end() || (joins && isInput && field.name.back() >= name.back())) continue;
            const Value& value = model_.values[found->second];
            if (isInput) addArgument(node, (joins ? "input" : "") + field.name.substr(3), reference(found->second));
            if (!isInput && !value.producer && value.kind == ValueKind::Intermediate)
                node.outputs.push_back(found->second);
        }
        if (step.limits() && (std::isfinite(step.limits()->min()) || std::isfinite(step.limits()->max())))
            node.attributes.push_back(
                {"clamp", std::vector{shortestDouble(step.limits()->min()), shortestDouble(step.limits()->max())}});
        builder_.addNode(std::move(node));
    }

    ProgramFile& file_;
    ModelBuilder& builder_;
    Model& model_;
    std::string aligned_;
    std::string_view constants_;
    const xnn::Blob* root_ = nullptr;
    GraphId graph_;
    std::unordered_map<Int, ValueId> ids_;
};

} // namespace

GraphId readXnnpackBlob(ProgramFile& file, std::string_view blob, ModelBuilder& builder, GraphId parent, bool bounded) {
    return BlobReader(file, blob, builder).read(parent, bounded);
}

} // namespace shapescope::executorch
