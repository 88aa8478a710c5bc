#include "core/formats/weight_file.h"

#include <fmt/format.h>

#include "core/model/decode.h"

namespace shapescope {

WeightFile::WeightFile(const std::filesystem::path& model, std::string location)
    : location_(std::move(location)), path_(pathBeside(model, location_).value_or(std::filesystem::path())) {
    std::error_code missing;
    if (std::filesystem::is_regular_file(path_, missing)) file_.emplace(path_);
}

std::optional<std::string_view> WeightFile::bytesAt(Int offset, Int length) {
    if (file_ && offset >= 0 && length >= 0 && length <= size() - offset)
        return file_->bytes().substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length));
    isTooShort_ = true;
    return std::nullopt;
}

void WeightFile::place(StoredTensor& tensor, Int offset) {
    const MaybeInt length = bytesOf(tensor.dtype, tensor.elementCount());
    tensor.external = {location_, offset, length};
    const std::optional<std::string_view> bytes = bytesAt(offset, length.value_or(0));
    if (!bytes) return;
    tensor.place = std::make_shared<const DataPlace>(DataPlace{.file = path_, .offset = offset, .length = length});
    setElements(tensor, *bytes);
}

void WeightFile::report(ModelBuilder& builder, std::string_view consequence) const {
    if (!path_.empty()) builder.model().companions.push_back(path_);
    if (!isTooShort_) return;
    builder.notice(
        Severity::Warning, file_ ? RuleId::TruncatedFile : RuleId::MissingWeights,
        fmt::format("{} is {}, so {}.", shortened(location_, 120), file_ ? "cut short" : "missing", consequence));
}

void stateConstant(ModelBuilder& builder, ValueId id, StoredTensor tensor) {
    const bool isIndices = tensor.dtype == DType::Int64 || tensor.dtype == DType::Int32 ||
                           tensor.dtype == DType::Bool || tensor.dtype == DType::String;
    const bool isWeight = !isIndices && tensor.elementCount() > 1;
    builder.addWeight(id, std::move(tensor));
    if (!isWeight) builder.model().values[id].kind = ValueKind::Intermediate;
}

} // namespace shapescope
