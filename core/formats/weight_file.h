#pragma once

#include "core/io/input_file.h"
#include "core/model/builder.h"

namespace shapescope {

/// A file beside a model that holds the bytes of its weights, and may be missing.
class WeightFile {
public:
    /// `location` is what the model calls it. Nothing outside the model's folder is opened.
    WeightFile(const std::filesystem::path& model, std::string location);

    bool exists() const { return file_.has_value(); }
    const std::string& location() const { return location_; }
    /// Nothing if the file does not have them all.
    std::optional<std::string_view> bytesAt(Int offset, Int length);
    Int size() const { return file_ ? std::ssize(file_->bytes()) : 0; }

    /// Tells the tensor where its bytes are, and gives a small one its elements.
    void place(StoredTensor& tensor, Int offset);
    /// Makes it a companion of the model, and says so if it is missing or too short for what was asked of it.
    void report(ModelBuilder& builder, std::string_view consequence) const;

private:
    std::string location_;
    std::filesystem::path path_;
    std::optional<InputFile> file_;
    bool isTooShort_ = false;
};

/// For the result of a node that states a constant. Anything but a single number or indices is a weight.
void stateConstant(ModelBuilder& builder, ValueId id, StoredTensor tensor);

} // namespace shapescope
