#pragma once

#include <map>

#include "core/io/archive.h"
#include "core/io/pickle.h"
#include "core/model/builder.h"

namespace shapescope::pytorch {

/// Turns the records of a pickle into tensors, and knows where their storages are.
class TensorSource {
public:
    /// The storages are the archive's entries in this folder, each named by its key and the suffix.
    TensorSource(const Archive& archive, std::string folder, std::string suffix = "")
        : archive_(&archive), folder_(std::move(folder)), suffix_(std::move(suffix)) {}
    /// The storages follow the pickles in the file, at these offsets and with these lengths.
    explicit TensorSource(std::map<std::string, DataPlace> storages) : storages_(std::move(storages)) {}

    /// Nothing if the record rebuilds no tensor. Throws Error if it is malformed.
    std::optional<StoredTensor> tensorOf(const Pickled& record);
    /// Also gives a small one its elements.
    std::optional<StoredTensor> constantOf(const Pickled& record);
    /// Makes the value a weight, and marks it as tied if an earlier one has the very same bytes. Returns the earliest.
    ValueId addWeight(ModelBuilder& builder, ValueId id, StoredTensor tensor);
    /// The weight that has this tensor's bytes, if any.
    ValueId findWeight(const StoredTensor& tensor) const;
    /// Notices storages that are missing or too short.
    void addNotices(ModelBuilder& builder) const;

private:
    /// Of a number or a vector; none for anything else.
    std::vector<double> numbersIn(const Pickled& record);
    /// From the scheme, the scales, the zero points and perhaps an axis. Null if they cannot be read.
    std::shared_ptr<const Quantisation> quantisationIn(const Pickled& parameters);
    std::shared_ptr<const DataPlace> placeOf(const Pickled& storage, const StoredTensor& tensor, Int firstElement,
                                             std::vector<Int> strides);

    const Archive* archive_ = nullptr;
    std::string folder_;
    std::string suffix_;
    std::map<std::string, DataPlace> storages_;
    std::map<std::string, ValueId> weights_;
    Int withoutData_ = 0;
};

/// Of a tuple or a torch.Size. Throws Error unless they can be those of a tensor.
std::vector<Int> sizesOf(const Pickled& record);
/// Marks each weight whose bytes all belong to another as tied to that one, as a slice or a transpose is. Of one
/// that overlaps others in part, it notes how many elements they share.
void tieViews(Model& model);
/// Gives a small tensor in row-major order its elements.
void readElements(StoredTensor& tensor, const Archive& archive);
/// Empty if they are those of row-major order.
std::vector<Int> unusualStrides(const std::vector<Int>& dims, std::vector<Int> strides);
/// "model/" for "model/data.pkl".
std::string folderOf(const std::string& entry);

} // namespace shapescope::pytorch
