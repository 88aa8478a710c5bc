#include "core/weights/scaling.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope {
namespace {

std::vector<double> allNumbersOf(const std::shared_ptr<const StoredTensor>& tensor) {
    constexpr Int kMostScales = Int{1} << 24;
    ElementReader reader(tensor);
    if (reader.count() > kMostScales) throw Error("it has more than 16 million scales");
    return reader.numbers(0, reader.count());
}

/// The number that all its elements are, if they were read with the model; else empty.
std::string onlyNumberOf(const StoredTensor& tensor) {
    const auto only = [](const auto* all) {
        return all && !all->empty() && std::ranges::count(*all, all->front()) == std::ssize(*all);
    };
    if (const auto* reals = std::get_if<std::vector<double>>(&tensor.elements); only(reals))
        return fmt::format("{:.6g}", reals->front());
    const auto* integers = std::get_if<std::vector<Int>>(&tensor.elements);
    return only(integers) ? std::to_string(integers->front()) : "";
}

} // namespace

std::string Scaling::scaleText() const {
    if (std::string only = onlyNumberOf(*scales); !only.empty()) return only;
    const std::string count = counted(scales->elementCount().value_or(0), "scale");
    return blockSize > 0 ? fmt::format("{}, for blocks of {}", count, blockSize)
                         : fmt::format("{} along axis {}", count, axis);
}

std::string Scaling::zeroPointText() const {
    if (!zeroPoints) return "0";
    const std::string only = onlyNumberOf(*zeroPoints);
    return only.empty() ? "one for each scale" : only;
}

RealReader::RealReader(std::shared_ptr<const StoredTensor> tensor, const std::optional<Scaling>& scaling)
    : elements_(std::move(tensor)) {
    if (!scaling || count() == 0) return;
    scales_ = allNumbersOf(scaling->scales);
    if (scaling->zeroPoints) zeroPoints_ = allNumbersOf(scaling->zeroPoints);
    if (zeroPoints_.size() <= 1) zeroPoints_.resize(scales_.size(), zeroPoints_.empty() ? 0 : zeroPoints_.front());
    const std::vector<Int>& dims = elements_.tensor().dims;
    const Int axis = scaling->axis < 0 ? scaling->axis + std::ssize(dims) : scaling->axis;
    if (scales_.size() > 1 && axis >= 0 && axis < std::ssize(dims)) {
        length_ = dims[static_cast<std::size_t>(axis)];
        inner_ = productOf(std::span(dims).subspan(static_cast<std::size_t>(axis) + 1)).value_or(1);
        blockSize_ = std::clamp<Int>(scaling->blockSize, 0, length_);
    }
    const Int needed = blockSize_ > 0 ? count() / length_ * ceilDivide(length_, blockSize_) : length_;
    if (std::ssize(scales_) != needed || zeroPoints_.size() != scales_.size())
        throw Error("its scales do not fit its shape");
}

std::size_t RealReader::scaleIndex(Int element) const {
    const Int position = element / inner_ % length_;
    if (blockSize_ == 0) return static_cast<std::size_t>(position);
    const Int block = element / inner_ / length_ * ceilDivide(length_, blockSize_) + position / blockSize_;
    return static_cast<std::size_t>(block * inner_ + element % inner_);
}

std::vector<double> RealReader::numbers(Int first, Int count) {
    std::vector<double> all = elements_.numbers(first, count);
    if (scales_.empty()) return all;
    for (Int element = first; double& number : all) {
        const std::size_t index = scaleIndex(element++);
        number = (number - zeroPoints_[index]) * scales_[index];
    }
    return all;
}

std::vector<std::string> RealReader::texts(Int first, Int count) {
    if (scales_.empty()) return elements_.texts(first, count);
    std::vector<std::string> all;
    for (const double number : numbers(first, count)) all.push_back(fmt::format("{:.6g}", number));
    return all;
}

} // namespace shapescope
