#pragma once

#include "core/weights/element_reader.h"

namespace shapescope {

/// How a quantised tensor's integers stand for real numbers, with scales that may still be on disk.
struct Scaling {
    std::shared_ptr<const StoredTensor> scales;
    std::shared_ptr<const StoredTensor> zeroPoints = {};
    Int axis = 0;
    Int blockSize = 0; ///< along `axis`; 0 if there is one scale, or one for each position of that axis

    /// "0.0125", or "64 along axis 0".
    std::string scaleText() const;
    std::string zeroPointText() const;
};

/// Reads the real numbers that a tensor stands for. It belongs to one thread.
class RealReader {
public:
    /// Throws Error if the tensor cannot be read, or if the scales do not fit its shape.
    explicit RealReader(std::shared_ptr<const StoredTensor> tensor, const std::optional<Scaling>& scaling = {});

    const StoredTensor& tensor() const { return elements_.tensor(); }
    Int count() const { return elements_.count(); }
    std::vector<double> numbers(Int first, Int count);
    std::vector<std::string> texts(Int first, Int count);

private:
    std::size_t scaleIndex(Int element) const;

    ElementReader elements_;
    std::vector<double> scales_;
    std::vector<double> zeroPoints_;
    Int inner_ = 1;  ///< elements from one position of the axis to the next
    Int length_ = 1; ///< of the axis
    Int blockSize_ = 0;
};

} // namespace shapescope
