#include "core/model/ggml_types.h"

#include <algorithm>
#include <array>
#include <string>

namespace shapescope {
namespace {

// clang-format off
constexpr auto kBlockTypes = std::to_array<BlockType>({
    {2, "q4_0", 32, 18}, {3, "q4_1", 32, 20}, {6, "q5_0", 32, 22}, {7, "q5_1", 32, 24}, {8, "q8_0", 32, 34}, {9, "q8_1", 32, 36},
    {10, "q2_k", 256, 84}, {11, "q3_k", 256, 110}, {12, "q4_k", 256, 144}, {13, "q5_k", 256, 176}, {14, "q6_k", 256, 210}, {15, "q8_k", 256, 292},
    {16, "iq2_xxs", 256, 66}, {17, "iq2_xs", 256, 74}, {18, "iq3_xxs", 256, 98}, {19, "iq1_s", 256, 50}, {20, "iq4_nl", 32, 18},
    {21, "iq3_s", 256, 110}, {22, "iq2_s", 256, 82}, {23, "iq4_xs", 256, 136}, {29, "iq1_m", 256, 56},
    {34, "tq1_0", 256, 54}, {35, "tq2_0", 256, 66}, {39, "mxfp4", 32, 17}, {40, "nvfp4", 64, 36}, {41, "q1_0", 128, 18}, {42, "q2_0", 64, 18},
});
constexpr auto kPlainGgmlTypes = std::to_array<std::pair<std::uint32_t, DType>>({
    {0, DType::Float32}, {1, DType::Float16}, {24, DType::Int8}, {25, DType::Int16}, {26, DType::Int32}, {27, DType::Int64},
    {28, DType::Float64}, {30, DType::BFloat16},
});
// clang-format on

} // namespace

const BlockType* blockTypeOf(DType dtype) {
    if (dtype <= DType::QUInt2x4) return nullptr;
    const auto* found = std::ranges::find(kBlockTypes, infoOf(dtype).name, &BlockType::name);
    return found == kBlockTypes.end() ? nullptr : found;
}

DType dtypeFromGgml(std::uint32_t code) {
    if (const auto* plain = std::ranges::find(kPlainGgmlTypes, code, &std::pair<std::uint32_t, DType>::first);
        plain != kPlainGgmlTypes.end())
        return plain->second;
    const auto* block = std::ranges::find(kBlockTypes, code, &BlockType::code);
    return dtypeNamed(block == kBlockTypes.end() ? "ggml_type_" + std::to_string(code) : std::string(block->name));
}

} // namespace shapescope
