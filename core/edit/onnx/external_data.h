#pragma once

#include <set>

#include "core/edit/onnx/draft.h"
#include "core/io/streamed_file.h"

namespace shapescope::onnx {

/// Protobuf reads no larger message.
inline constexpr Int kMostProtobufBytes = (Int{1} << 31) - 1;

/// The one file beside a copy that holds all its external data.
class DataFile {
public:
    /// Points the draft's external tensors to a file of this name, and its large ones too if it has more than
    /// `mostBytes`. A tensor whose file is missing keeps its reference. Throws Error if a file is too short.
    DataFile(Draft& draft, const std::string& name, Int mostBytes = kMostProtobufBytes);

    bool isNeeded() const { return !runs_.empty(); }
    Int size() const { return isNeeded() ? runs_.back().target + runs_.back().length : 0; }
    void write(StreamedFile& file) const;

private:
    /// A stretch of one file that tensors cover without a gap. Tensors that share bytes still share them in the copy.
    struct Run {
        std::filesystem::path file;
        Int offset = 0;
        Int length = 0;
        Int target = 0;
    };
    struct Moved {
        Record* tensor = nullptr;
        Run from;
    };

    static std::vector<Moved> externalTensors(Draft& draft, std::set<std::string>& missing);
    static std::vector<Moved> takeLargeTensors(Draft& draft);
    void place(std::vector<Moved> tensors, const std::string& name, bool keepsAlignment);

    std::vector<Run> runs_;
};

/// For a preview: a small external tensor gets its bytes, and a large one no longer says where they are.
void detachExternalData(Draft& draft);

} // namespace shapescope::onnx
