#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/formats/paddle/programs.h"
#include "core/io/protobuf.h"
#include "core/model/call_draft.h"
#include "core/model/decode.h"

// A variable can be written by several operators. Its first value has its name, and later ones a number after that.

namespace shapescope::paddle {
namespace {

using Slots = std::vector<std::pair<std::string_view, std::vector<std::string_view>>>;

struct Variable {
    DeclaredType type;
    bool isPersistent = false;
    bool isPlumbing = false; ///< the lists that feed and fetch go through, and a loop's scopes
};

struct LegacyOp {
    std::string_view type;
    Slots inputs;
    Slots outputs;
    std::vector<std::pair<std::string_view, Argument>> attributes;
    Int block = -1;
};

struct LegacyBlock {
    std::map<std::string_view, Variable> variables;
    std::vector<std::string_view> ops;
    bool isRead = false;
};

std::string_view firstBytes(std::string_view bytes, std::uint32_t number) {
    for (Message message(bytes); message.next();) {
        if (message.field() == number) return message.bytes();
    }
    return {};
}

std::pair<std::string_view, Variable> readVariable(std::string_view bytes) {
    constexpr Int kDenseTensor = 7;
    constexpr Int kTensorArray = 13;
    Variable variable;
    for (Message message(bytes); message.next();) {
        if (message.field() == 3) variable.isPersistent = message.integer() != 0;
    }
    const std::string_view type = firstBytes(bytes, 2);
    Int kind = 0;
    for (Message message(type); message.next();) {
        if (message.field() == 1) kind = message.integer();
    }
    variable.isPlumbing = kind >= 9 && kind <= 11;
    variable.type.containers = {{kind == kTensorArray ? Container::Kind::Sequence : Container::Kind::Opaque}};
    if (kind == kDenseTensor) variable.type = readTensorDescription(firstBytes(firstBytes(type, 3), 1));
    // No sizes mean either a scalar, or a shape that nobody worked out.
    if (variable.type.shape && variable.type.shape->empty() && !variable.isPersistent) variable.type.shape.reset();
    return {firstBytes(bytes, 1), variable};
}

Argument readScalar(std::string_view bytes) {
    Argument value;
    for (Message message(bytes); message.next();) {
        std::vector<double> reals;
        if (message.field() == 2 || message.field() == 3)
            value = Argument::ofInteger(std::max(message.integer(), -kMaxInt));
        if (message.field() == 4) message.appendDoubles(reals);
        if (!reals.empty()) value = Argument::ofReal(reals[0]);
    }
    return value;
}

/// The numbers are those of the fields of OpDesc.Attr, each of which holds one kind of value.
void readAttribute(std::string_view bytes, LegacyOp& op) {
    static const std::set<Int> kListTypes{3, 4, 5, 7, 10, 11, 12, 14, 17};
    Argument list{Argument::Kind::List};
    bool isList = false;
    for (Message message(bytes); message.next();) {
        const std::uint32_t field = message.field();
        std::vector<Int> integers;
        std::vector<double> reals;
        if (field == 2) isList = kListTypes.contains(message.integer());
        if (field == 12) op.block = message.integer();
        if (field == 3 || field == 6 || field == 10 || field == 11 || field == 13 || field == 15)
            message.appendIntegers(integers);
        if (field == 4 || field == 7) message.appendFloats(reals);
        if (field == 16 || field == 19) message.appendDoubles(reals);
        if (field == 5 || field == 8 || field == 17 || field == 18)
            list.items.push_back(Argument::ofText(std::string(message.bytes())));
        if (field == 20 || field == 21) list.items.push_back(readScalar(message.bytes()));
        for (const Int number : integers)
            list.items.push_back(field == 10 || field == 11 ? Argument::ofBool(number != 0)
                                                            : Argument::ofInteger(std::max(number, -kMaxInt)));
        for (const double real : reals)
            list.items.push_back(Argument::ofReal(field < 16 ? shortestDouble(static_cast<float>(real)) : real));
    }
    if (isList || !list.items.empty())
        op.attributes.emplace_back(firstBytes(bytes, 1), isList ? std::move(list) : std::move(list.items[0]));
}

LegacyOp readLegacyOp(std::string_view bytes) {
    LegacyOp op;
    for (Message message(bytes); message.next();) {
        if (message.field() == 3) op.type = message.bytes();
        if (message.field() == 4) readAttribute(message.bytes(), op);
        if (message.field() > 2) continue;
        auto& [slot, names] = (message.field() == 1 ? op.inputs : op.outputs).emplace_back();
        for (Message inner(message.bytes()); inner.next();) {
            if (inner.field() == 1) slot = inner.bytes();
            if (inner.field() == 2) names.push_back(inner.bytes());
        }
    }
    // The file has them in the alphabet's order, which puts a bias before the input and a mean before the result.
    const auto isMain = [](const auto& slot) {
        return slot.first == "X" || slot.first == "Input" || slot.first == "Out" || slot.first == "Output";
    };
    std::ranges::stable_partition(op.inputs, isMain);
    std::ranges::stable_partition(op.outputs, [&](const auto& slot) { return isMain(slot) || slot.first == "Y"; });
    return op;
}

class LegacyReader {
public:
    LegacyReader(std::vector<LegacyBlock> blocks, ModelBuilder& builder, const Progress& progress)
        : blocks_(std::move(blocks)), builder_(builder), model_(builder.model()), progress_(progress) {
        for (const LegacyBlock& block : blocks_) {
            for (const auto& entry : block.variables) names_.take(std::string(entry.first));
        }
    }

    void read() {
        frames_.push_back({&blocks_.at(0), Model::kMainGraph, {}});
        readOps();
        for (const auto& [column, value] : fetched_) builder_.addOutput(Model::kMainGraph, value);
        // Weights that nothing uses still take their turn in the file of weights.
        for (const auto& [name, variable] : blocks_[0].variables) {
            if (variable.isPersistent && variable.type.containers.empty() && !used_.contains(name)) current(name);
        }
    }

private:
    struct Frame {
        LegacyBlock* block;
        GraphId graph;
        std::unordered_map<std::string_view, ValueId> values;
    };

    const Variable& variable(std::string_view name) const {
        static const Variable kUndeclared;
        for (const Frame& frame : frames_ | std::views::reverse) {
            if (const auto found = frame.block->variables.find(name); found != frame.block->variables.end())
                return found->second;
        }
        return kUndeclared;
    }

    ValueId write(std::string_view name, Frame& frame) {
        const ValueId id = frame.values[name] = builder_.newValue(
            frame.graph, used_.insert(name).second ? std::string(name) : names_.make(std::string(name)));
        model_.values[id].declared = variable(name).type;
        return id;
    }

    ValueId existing(std::string_view name) const {
        for (const Frame& frame : frames_ | std::views::reverse) {
            if (const auto found = frame.values.find(name); found != frame.values.end()) return found->second;
        }
        return {};
    }

    ValueId current(std::string_view name) {
        if (const ValueId found = existing(name)) return found;
        const ValueId id = write(name, frames_.front());
        if (variable(name).isPersistent || !variable(name).type.containers.empty())
            model_.values[id].kind = ValueKind::Weight;
        return id;
    }

    void readOps() {
        LegacyBlock& block = *frames_.back().block;
        block.isRead = true;
        for (std::size_t i = 0; i < block.ops.size(); ++i) {
            if (i % 1024 == 0) progress_.report("Reading", i, block.ops.size());
            addOp(readLegacyOp(block.ops[i]));
        }
    }

    /// A loop's body gets the variables that it writes as inputs, and every body returns them.
    void addBody(const LegacyOp& op, Node& node) {
        if (op.block >= std::ssize(blocks_) || blocks_[static_cast<std::size_t>(op.block)].isRead)
            throw Error(fmt::format("{} refers to block {}, which is missing or used twice", op.type, op.block));
        const GraphId body = builder_.addGraph(op.type, GraphKind::Body, frames_.back().graph);
        const std::vector<std::string_view> written =
            op.outputs.empty() ? std::vector<std::string_view>() : op.outputs[0].second;
        Argument initial{Argument::Kind::List};
        for (const std::string_view name : written)
            initial.items.push_back(existing(name) ? reference(existing(name)) : Argument());
        frames_.push_back({&blocks_[static_cast<std::size_t>(op.block)], body, {}});
        if (op.type == "while") {
            for (const std::string_view name : written) {
                names_.take(std::string(name));
                const bool wasUnused = used_.insert(name).second; // the loop's own result keeps the plain name
                builder_.addInput(write(name, frames_.back()));
                if (wasUnused) reserved_.push_back(name);
            }
            addArgument(node, "carried", std::move(initial));
        } else {
            for (const std::string_view name : written) {
                if (used_.insert(name).second) reserved_.push_back(name);
            }
        }
        const std::vector<std::string_view> reserved = std::exchange(reserved_, {});
        readOps();
        for (const std::string_view name : written) builder_.addOutput(body, current(name));
        frames_.pop_back();
        for (const std::string_view name : reserved) used_.erase(name);
        node.attributes.push_back({"body", body});
    }

    void addOp(const LegacyOp& op) {
        Node node{.op = std::string(op.type), .graph = frames_.back().graph};
        for (const auto& [slot, names] : op.inputs) {
            Argument list{Argument::Kind::List};
            for (const std::string_view name : names) {
                // A body reads what it needs by itself.
                if (!variable(name).isPlumbing && (op.block < 0 || slot.starts_with("Cond")))
                    list.items.push_back(reference(current(name)));
            }
            if (!list.items.empty()) addArgument(node, slot, list.items.size() == 1 ? list.items[0] : list);
        }
        for (const auto& [name, value] : op.attributes) {
            if (name == "op_namescope") node.scope = builder_.scope(split(value.text, '/'));
            if (name == "op_callstack" && !value.items.empty())
                node.metadata.edit().emplace_back("stack_trace", stackOf(value));
            const bool namesDType = name.ends_with("dtype") && value.kind == Argument::Kind::Integer;
            if (!name.starts_with("op_"))
                addArgument(
                    node, name,
                    namesDType ? Argument::ofText(std::string(infoOf(dtypeFromCode(value.integer)).name)) : value);
        }
        if (op.block >= 0) addBody(op, node);
        std::vector<std::string> slots;
        for (const auto& [slot, names] : op.outputs) {
            for (const std::string_view name : names) {
                if (variable(name).isPlumbing) continue;
                slots.emplace_back(slot);
                node.outputs.push_back(write(name, frames_.back()));
            }
        }
        if (slots.size() > 1) node.attributes.push_back({std::string(kOutputSlots), std::move(slots)});
        if (op.type == "feed" && !node.outputs.empty()) builder_.addInput(node.outputs[0]);
        if (op.type == "fetch" && !node.inputs.empty())
            fetched_.emplace(node.attribute("col") ? asArgument(node.attribute("col")->data).integer : 0,
                             node.inputs[0]);
        builder_.addNode(std::move(node));
    }

    /// Only the innermost frames: a whole stack for each operator would be most of the model.
    static std::string stackOf(const Argument& lines) {
        constexpr std::size_t kKeptLines = 12;
        std::string text;
        for (const Argument& line :
             lines.items | std::views::drop(std::max(lines.items.size(), kKeptLines) - kKeptLines))
            text += line.text + "\n";
        return text;
    }

    std::vector<LegacyBlock> blocks_;
    ModelBuilder& builder_;
    Model& model_;
    const Progress& progress_;
    std::vector<Frame> frames_;
    std::set<std::string_view> used_;
    std::vector<std::string_view> reserved_;
    std::multimap<Int, ValueId> fetched_;
    UniqueNames names_;
};

} // namespace

DType dtypeFromCode(Int code) {
    using enum DType;
    static const std::map<Int, DType> kByCode{
        {0, Bool},        {1, Int16},         {2, Int32},       {3, Int64},   {4, Float16},   {5, Float32},
        {6, Float64},     {19, UInt64},       {20, UInt8},      {21, Int8},   {22, BFloat16}, {23, Complex64},
        {24, Complex128}, {32, Float8E4M3FN}, {33, Float8E5M2}, {37, UInt32}, {38, UInt64}};
    return kByCode.contains(code) ? kByCode.at(code) : Unknown;
}

DeclaredType readTensorDescription(std::string_view bytes) {
    if (bytes.empty()) return {};
    DeclaredType type{DType::Unknown, std::vector<DeclaredDim>()};
    std::vector<Int> dims;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) type.dtype = dtypeFromCode(message.integer());
        if (message.field() == 2) message.appendIntegers(dims);
    }
    ModelBuilder::checkRank(dims.size());
    for (const Int size : dims) type.shape->push_back(size >= 0 ? DeclaredDim(size) : DeclaredDim());
    return type;
}

void readLegacy(const InputFile& file, ModelBuilder& builder, const Progress& progress) {
    builder.model().metadata.emplace_back("program", "legacy");
    try {
        std::vector<LegacyBlock> blocks;
        for (Message program(file.bytes()); program.next();) {
            if (program.field() == 4) {
                for (Message version(program.bytes()); version.next();)
                    builder.model().metadata.emplace_back("version", std::to_string(version.integer()));
            }
            if (program.field() != 1) continue;
            LegacyBlock& block = blocks.emplace_back();
            for (Message message(program.bytes()); message.next();) {
                if (message.field() == 3) block.variables.insert(readVariable(message.bytes()));
                if (message.field() == 4) block.ops.push_back(message.bytes());
            }
        }
        LegacyReader(std::move(blocks), builder, progress).read();
    } catch (const protozero::exception&) {
        throw Error(fmt::format("the Paddle program is damaged, or cut short at byte {}", file.bytes().size()));
    }
}

} // namespace shapescope::paddle
