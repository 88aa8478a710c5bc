#include "core/formats/tensorflow/checkpoint.h"

#include <fmt/format.h>
#include <protozero/varint.hpp>
#include <set>

#include "core/base/text.h"
#include "core/formats/tensorflow/attributes.h"
#include "core/io/bytes.h"
#include "core/io/input_file.h"
#include "core/io/protobuf.h"

// The index of a checkpoint is a sorted table, as LevelDB writes one. Its footer leads to a block that lists the other
// blocks, and a block holds entries whose keys share their starts. The keys are not the names of the variables: only
// the nodes that restore them tell which is which.

namespace shapescope::tensorflow {
namespace {

namespace fs = std::filesystem;

using TableEntries = std::vector<std::pair<std::string, std::string_view>>;

std::uint64_t takeVarint(ByteReader& reader) {
    const std::string_view rest = reader.rest();
    const char* at = rest.data();
    const std::uint64_t number = protozero::decode_varint(&at, rest.data() + rest.size());
    reader.take(static_cast<std::uint64_t>(at - rest.data()));
    return number;
}

/// `handle` reads the block's offset and size. `budget` bounds the bytes that blocks and keys unfold into.
TableEntries entriesOfBlock(std::string_view file, ByteReader& handle, std::size_t& budget) {
    const auto spend = [&](std::size_t bytes) {
        if (bytes > budget) throw Error("it unfolds into too much");
        budget -= bytes;
    };
    ByteReader whole(file, "it");
    whole.take(takeVarint(handle));
    const std::string_view block = whole.take(takeVarint(handle));
    if (whole.read<char>() != 0 || block.size() < 4) throw Error("it is compressed or damaged");
    spend(block.size());
    const std::size_t tail =
        4 * (std::size_t{ByteReader(block.substr(block.size() - 4), "it").read<std::uint32_t>()} + 1);
    TableEntries entries;
    for (ByteReader reader(block.substr(0, block.size() - std::min(tail, block.size())), "it");
         !reader.rest().empty();) {
        const std::uint64_t shared = takeVarint(reader);
        const std::uint64_t own = takeVarint(reader);
        const std::uint64_t length = takeVarint(reader);
        std::string key = entries.empty() ? "" : entries.back().first.substr(0, shared);
        key += reader.take(own);
        spend(key.size());
        entries.emplace_back(std::move(key), reader.take(length));
    }
    return entries;
}

std::map<std::string, StoredTensor> tensorsOfIndex(const InputFile& index) {
    constexpr std::size_t kFooterBytes = 48;
    constexpr std::size_t kMostGrowth = 64;
    const std::string_view file = index.bytes();
    if (file.size() < kFooterBytes || !file.ends_with("\x57\xfb\x80\x8b\x24\x75\x47\xdb"))
        throw Error("it is cut short or no table");
    ByteReader footer(file.substr(file.size() - kFooterBytes), "it");
    takeVarint(footer);
    takeVarint(footer);
    std::size_t budget = kMostGrowth * file.size();
    std::map<std::string, StoredTensor> tensors;
    Int shards = 1;
    for (const auto& [last, place] : entriesOfBlock(file, footer, budget)) {
        ByteReader handle(place, "it");
        for (const auto& [key, entry] : entriesOfBlock(file, handle, budget)) {
            StoredTensor tensor;
            DataPlace data;
            Int shard = 0;
            for (Message message(entry); message.next();) {
                if (message.field() == 1 && key.empty()) shards = message.integer();
                if (key.empty()) continue;
                if (message.field() == 1) tensor.dtype = dtypeOfCode(message.integer());
                if (message.field() == 2) tensor.dims = sizesOfShape(message.bytes()).value_or(std::vector<Int>());
                if (message.field() == 3) shard = message.integer();
                if (message.field() == 4) data.offset = message.integer();
                if (message.field() == 5) data.length = message.integer();
            }
            data.file = index.path().parent_path() / fmt::format("variables.data-{:05}-of-{:05}", shard, shards);
            if (data.length) tensor.place = std::make_shared<const DataPlace>(std::move(data));
            if (!key.empty()) tensors.emplace(key, std::move(tensor));
        }
    }
    return tensors;
}

/// For each assignment of a restored tensor: how the graph spells the variable, and the tensor's key.
std::map<std::string_view, std::string_view> restoredIn(const Wiring& graph) {
    constexpr int kMostCopies = 4;
    const auto operandOf = [&](Wiring::Source source, std::string_view op, std::size_t position) {
        const bool isSuch = source.node != Wiring::kNoNode && hasWord(op, graph.nodes()[source.node].op);
        return isSuch && position < graph[source.node].operands.size() ? graph[source.node].operands[position].second
                                                                       : Wiring::Source();
    };
    std::map<std::size_t, std::vector<std::string_view>> keysOfConstants;
    std::map<std::string_view, std::string_view> keys;
    for (const std::size_t node : graph.order()) {
        Wiring::Source value = operandOf({node, 0}, "Assign AssignVariableOp", 1);
        for (int step = 0; step < kMostCopies && operandOf(value, "Identity", 0).node != Wiring::kNoNode; ++step)
            value = operandOf(value, "Identity", 0);
        const std::size_t names = operandOf(value, "RestoreV2", 1).node;
        if (names == Wiring::kNoNode) continue;
        const auto [known, isNew] = keysOfConstants.try_emplace(names);
        for (const std::string_view tensor : itemsIn(isNew ? graph.nodes()[names].attribute("value") : ""))
            known->second = stringsOfTensor(tensor);
        if (value.result < known->second.size()) keys[graph[node].operands[0].first] = known->second[value.result];
    }
    return keys;
}

std::map<std::size_t, std::string_view> keysOfVariables(const Wiring& graph, const ProgramRecord& program) {
    std::map<std::size_t, std::string_view> keys;
    for (const auto& [reference, key] : restoredIn(graph)) keys[graph.sourceOf(reference).node] = key;
    std::set<std::string_view> seen;
    for (const std::size_t node : graph.order()) {
        for (const std::string_view name : functionsIn(graph.nodes()[node].attribute("f"))) {
            const auto found = program.functions.find(name);
            if (found == program.functions.end() || !seen.insert(name).second) continue;
            const FunctionRecord& function = found->second;
            if (std::ranges::count(function.nodes, "RestoreV2", &NodeRecord::op) == 0) continue;
            const auto restored = restoredIn(Wiring(function.nodes, program, true, {}));
            for (std::size_t i = 0; i < std::min(function.inputs.size(), graph[node].operands.size()); ++i) {
                if (const auto key = restored.find(function.inputs[i].name); key != restored.end())
                    keys[graph[node].operands[i].second.node] = key->second;
            }
        }
    }
    keys.erase(Wiring::kNoNode);
    return keys;
}

void noteShortFiles(const std::map<std::string_view, StoredTensor>& variables, ModelBuilder& builder) {
    std::map<fs::path, Int> ends;
    for (const auto& [name, tensor] : variables) {
        if (!tensor.place) continue;
        Int& end = ends[tensor.place->file];
        end = std::max(end, checkedAdd(tensor.place->offset, tensor.place->length).value_or(kMaxInt));
    }
    for (const auto& [file, end] : ends) {
        builder.model().companions.push_back(file);
        if (end <= 0 || !readPart(file, end - 1, 1).empty()) continue;
        builder.notice(Severity::Warning, RuleId::MissingWeights,
                       fmt::format("variables/{} is missing or cut short.", file.filename().string()));
    }
}

} // namespace

bool isVariable(const NodeRecord& node) {
    return node.op == "VarHandleOp" || node.op == "VariableV2" || node.op == "Variable";
}

std::map<std::string_view, StoredTensor> storedVariables(const fs::path& folder, const Wiring& graph,
                                                         const ProgramRecord& program, ModelBuilder& builder) {
    if (std::ranges::none_of(graph.nodes(), isVariable)) return {};
    const fs::path index = folder / "variables" / "variables.index";
    const auto report = [&](std::string_view cause) {
        builder.notice(
            Severity::Warning, RuleId::MissingWeights,
            fmt::format("The variables have no values, because variables/variables.index cannot be read: {}.", cause));
    };
    builder.model().companions.push_back(index);
    std::map<std::string, StoredTensor> tensors;
    try {
        tensors = tensorsOfIndex(InputFile(index));
    } catch (const Error& error) {
        report(error.what());
    } catch (const protozero::exception&) {
        report("it is damaged");
    }
    std::map<std::string_view, StoredTensor> variables;
    for (const auto& [node, key] : keysOfVariables(graph, program)) {
        if (const auto found = tensors.find(std::string(key)); found != tensors.end())
            variables.emplace(graph.nodes()[node].name, found->second);
    }
    noteShortFiles(variables, builder);
    return variables;
}

} // namespace shapescope::tensorflow
