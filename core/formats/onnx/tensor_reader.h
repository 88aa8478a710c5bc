#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "core/model/builder.h"

namespace shapescope::onnx {

struct NamedTensor {
    std::string_view name;
    TensorPtr tensor;
    Metadata metadata;
};

/// Reads ONNX's tensors and types, and keeps count of what is odd about them so that each oddity is noticed once.
class TensorReader {
public:
    /// `start` is the first byte of the file, which all the messages are in.
    TensorReader(std::filesystem::path modelPath, const char* start)
        : modelPath_(std::move(modelPath)), start_(start) {}

    NamedTensor tensor(std::string_view bytes);
    NamedTensor sparseTensor(std::string_view bytes);
    DeclaredType type(std::string_view bytes);

    void addNotices(ModelBuilder& builder) const;

private:
    DType dtype(Int code);
    void readTensorType(std::string_view bytes, DeclaredType& type);
    std::string readExternal(const StoredTensor& tensor, const ExternalData& external);

    struct DataFile {
        Int tensors = 0;
        Int neededBytes = 0;
    };

    std::filesystem::path modelPath_;
    const char* start_;
    std::set<Int> unknownDTypes_;
    std::map<std::string, DataFile> dataFiles_;
};

} // namespace shapescope::onnx
