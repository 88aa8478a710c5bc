#pragma once

#include "core/model/types.h"

namespace shapescope {

class Archive;
struct BlockType;

/// Reads a stored tensor's elements from disk, a run at a time, in row-major order. It belongs to one thread.
class ElementReader {
public:
    /// Throws Error, saying why, if the tensor has no numbers to read.
    explicit ElementReader(std::shared_ptr<const StoredTensor> tensor);
    ElementReader(const ElementReader&) = delete;
    ElementReader& operator=(const ElementReader&) = delete;
    ~ElementReader();

    const StoredTensor& tensor() const { return *tensor_; }
    Int count() const { return count_; }
    /// What `bytes` gives: the tensor's dtype, or for one that NumPy lacks, the next wider one that holds it exactly.
    DType plainDType() const;

    /// These throw Error if the file has become shorter. A complex number counts as its magnitude.
    std::vector<double> numbers(Int first, Int count);
    /// Exact, also for integers that a double cannot hold.
    std::vector<std::string> texts(Int first, Int count);
    std::string bytes(Int first, Int count);
    /// Each element's own bytes, in the dtype of `tensor`; one that is narrower than a byte gets a whole one.
    std::string stored(Int first, Int count);

private:
    std::string fetch(Int offset, Int length);
    std::string gathered(Int first, Int count);
    std::string unpackedBlocks(Int first, Int count);
    void unpackVarints();

    std::shared_ptr<const StoredTensor> tensor_;
    const BlockType* blocks_; ///< if it is set, `tensor_` stands for the float32 numbers that they hold
    Int count_;
    Int width_;
    std::unique_ptr<Archive> archive_;
    std::optional<std::string> whole_; ///< all the bytes, where elements cannot be found by their position
};

} // namespace shapescope
