#include <fmt/ranges.h>
#include <algorithm>
#include <protozero/exception.hpp>

#include "core/formats/paddle/paddle_reader.h"
#include "core/formats/paddle/programs.h"
#include "core/io/bytes.h"
#include "core/model/decode.h"

namespace shapescope::paddle {
namespace {

namespace fs = std::filesystem;

std::optional<StoredTensor> tensorOfType(const DeclaredType& type) {
    StoredTensor tensor{type.dtype};
    for (const DeclaredDim& dim : type.shape.value_or(std::vector<DeclaredDim>())) {
        if (!std::holds_alternative<Int>(dim)) return std::nullopt;
        tensor.dims.push_back(std::get<Int>(dim));
    }
    return type.containers.empty() ? std::optional(tensor) : std::nullopt;
}

StoredTensor readRecord(ByteReader& bytes, const fs::path& path) {
    bytes.take(sizeof(std::uint32_t));
    for (auto levels = bytes.read<std::uint64_t>(); levels > 0; --levels) bytes.take(bytes.read<std::uint64_t>());
    bytes.take(sizeof(std::uint32_t));
    std::optional<StoredTensor> tensor;
    try {
        tensor = tensorOfType(readTensorDescription(bytes.take(bytes.read<std::uint32_t>())));
    } catch (const protozero::exception&) {
        tensor.reset();
    }
    const MaybeInt length = tensor ? bytesOf(tensor->dtype, tensor->elementCount()) : std::nullopt;
    if (!tensor || !length) throw Error(fmt::format("the record before byte {} describes no tensor", bytes.position()));
    const auto offset = static_cast<Int>(bytes.position());
    setElements(*tensor, bytes.take(static_cast<std::uint64_t>(*length)));
    tensor->place = std::make_shared<DataPlace>(DataPlace{path, {}, offset, length});
    tensor->external = {path.filename().string(), offset, length};
    return std::move(*tensor);
}

std::string typeText(const StoredTensor& tensor) {
    return fmt::format("{} [{}]", infoOf(tensor.dtype).name, fmt::join(tensor.dims, ", "));
}

/// The records have no names, so after one that does not fit none of them can be trusted.
void attachRecords(const fs::path& path, std::span<const ValueId> weights, ModelBuilder& builder) {
    Model& model = builder.model();
    try {
        const InputFile file(model.companions.emplace_back(path));
        ByteReader bytes(file.bytes(), "it");
        std::vector<StoredTensor> found;
        for (const ValueId id : weights) {
            if (bytes.rest().empty())
                throw Error(fmt::format("it holds {}, but the program has {}", counted(std::ssize(found), "tensor"),
                                        weights.size()));
            const StoredTensor& expected = *model.values[id].constant;
            const StoredTensor& stored = found.emplace_back(readRecord(bytes, path));
            if (stored.dtype != expected.dtype || stored.elementCount() != expected.elementCount() ||
                (stored.dims != expected.dims && stored.elementCount() > 1))
                throw Error(fmt::format("it has {} where the program has {} as {}", typeText(stored),
                                        model.values[id].label(), typeText(expected)));
            found.back().dims = expected.dims;
        }
        if (!bytes.rest().empty())
            throw Error(fmt::format("it holds more than the program's {}", counted(std::ssize(weights), "tensor")));
        for (std::size_t i = 0; i < weights.size(); ++i) builder.addWeight(weights[i], std::move(found[i]));
    } catch (const Error& error) {
        builder.notice(Severity::Warning, RuleId::WeightsMismatch,
                       fmt::format("{} does not match the program: {}.", path.filename().string(), error.what()));
    }
}

} // namespace

bool startsLikeWeights(std::string_view head) {
    constexpr std::size_t kZeros = 16; // two versions, and a count of levels between them
    return head.size() > kZeros + 4 && head.find_first_not_of('\0') == kZeros && head[kZeros + 4] == '\x08';
}

void attachWeights(const fs::path& program, ModelBuilder& builder) {
    Model& model = builder.model();
    std::vector<ValueId> weights;
    for (const ValueId id : model.values.ids()) {
        const auto tensor =
            model.values[id].kind == ValueKind::Weight ? tensorOfType(model.values[id].declared) : std::nullopt;
        if (!tensor) continue;
        builder.addWeight(weights.emplace_back(id), *tensor);
    }
    if (weights.empty()) return;
    std::ranges::sort(weights, {}, [&](ValueId id) { return model.values[id].label(); });
    std::error_code absent;
    const fs::path usual = fs::path(program).replace_extension(".pdiparams");
    for (const fs::path& path : {usual, program.parent_path() / "__params__", program.parent_path() / "params"}) {
        if (fs::is_regular_file(path, absent)) return attachRecords(path, weights, builder);
    }
    Int missing = 0;
    for (const ValueId& id : weights) {
        const auto path = pathBeside(program, model.values[id].label());
        path&& fs::is_regular_file(*path, absent) ? attachRecords(*path, {&id, 1}, builder)
                                                  : static_cast<void>(++missing);
    }
    if (missing > 0)
        builder.notice(Severity::Warning, RuleId::MissingWeights,
                       fmt::format("{} is missing, so {} no data.", usual.filename().string(),
                                   missing == 1 ? "1 weight has" : withThousands(missing) + " weights have"));
}

} // namespace shapescope::paddle
