#pragma once

#include <map>
#include <set>

#include "core/formats/executorch/neighbours.h"
#include "core/io/flat_buffer.h"
#include "core/io/input_file.h"
#include "core/model/builder.h"
#include "program_generated.h"

namespace shapescope::executorch {

inline bool hasMark(std::string_view bytes, std::string_view mark, std::size_t at = 4) {
    return bytes.size() >= at && bytes.substr(at).starts_with(mark);
}

/// Bytes that are known by a key, in the program's own file or in a .ptd.
struct NamedBytes {
    DataPlace place;
    std::optional<StoredTensor> tensor = {}; ///< if the file says what they are
};

/// The tensors of a .ptd by their names. Throws Error if it is damaged.
std::map<std::string, NamedBytes> readDataFile(const InputFile& file);
/// The strides of a tensor whose axes lie in memory in this order; empty for the usual one.
std::vector<Int> stridesFor(const std::vector<Int>& dims, const std::vector<Int>& order);

/// A program, and where the bytes that it points to are.
class ProgramFile {
public:
    /// `bytes` is the file, or the part of a bundle that is the program.
    ProgramFile(const InputFile& file, std::string_view bytes, ModelBuilder& builder);

    const wire::Program& program() const { return program_; }
    /// Empty if they are not all in the file.
    std::string_view blob(const wire::Delegate& delegate);
    /// Gives the tensor the place of its data, wherever that is, and its elements if it is small and never changes.
    void locate(StoredTensor& tensor, const wire::Tensor& record);
    /// The same for a key; returns whether there is one.
    bool locate(StoredTensor& tensor, const std::string& key);
    /// The same for a part of the file.
    void locate(StoredTensor& tensor, std::string_view bytes);
    /// The bytes of located scales. A large model has too many to read on opening, so past a million this is empty.
    std::string scaleBytes(const StoredTensor& scales);
    /// Marks a weight as tied if an earlier one has the same bytes, as methods often do.
    void addWeight(ValueId id, StoredTensor tensor);
    /// What the bytes are spent on, and notices of those that are missing.
    void finish();

private:
    std::string_view segment(Int index);
    void addDataFile(const std::filesystem::path& name);
    void findDataFile(const std::string& key);

    const InputFile& file_;
    std::string_view bytes_;
    ModelBuilder& builder_;
    const wire::Program& program_;
    std::uint64_t segmentBase_ = 0;
    std::map<std::string, NamedBytes> named_;
    std::map<std::pair<std::filesystem::path, Int>, ValueId> weights_;
    std::vector<std::string> missing_;
    std::vector<std::string> mismatched_;
    std::shared_ptr<const Neighbours> neighbours_;
    std::set<std::filesystem::path> dataFiles_;
    std::set<std::string> damaged_;
    Int scalesLeft_ = Int{1} << 20;
    bool isCutShort_ = false;
};

} // namespace shapescope::executorch
