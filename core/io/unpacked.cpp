#include "core/io/unpacked.h"

#include <fmt/format.h>
#include <zlib.h>
#include <QDir>
#include <algorithm>
#include <fstream>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/archive.h"
#include "core/io/input_file.h"

namespace shapescope {
namespace {

constexpr Int kUnpackStep = 1 << 20;
constexpr std::size_t kMostUnpackedFiles = 10'000;

/// Writes files, within one allowance for all of them.
class Unpacker {
public:
    Unpacker(const std::filesystem::path& file, const Progress& progress)
        : file_(file),
          progress_(progress),
          allowance_(
              std::clamp(100 * static_cast<Int>(std::filesystem::file_size(file)), Int{256} << 20, Int{32} << 30)) {}

    std::filesystem::path gunzip(const std::filesystem::path& folder) {
        const std::unique_ptr<gzFile_s, decltype(&gzclose)> input(gzopen(file_.string().c_str(), "rb"), gzclose);
        if (!input) throw Error("it cannot be opened");
        std::filesystem::path target =
            folder / (asciiLower(file_.extension().string()) == ".gz" ? file_.stem() : file_.filename());
        write(target, [&](Int) {
            std::string part(kUnpackStep, '\0');
            const int count = gzread(input.get(), part.data(), kUnpackStep);
            int status = Z_OK;
            gzerror(input.get(), &status);
            if (status != Z_OK)
                throw Error(fmt::format("the gzip file is {} at byte {}",
                                        status == Z_BUF_ERROR ? "cut short" : "damaged", gzoffset(input.get())));
            part.resize(static_cast<std::size_t>(count));
            return part;
        });
        // A model finds its weights beside itself.
        std::error_code problem;
        std::size_t count = 0;
        for (const auto& entry :
             std::filesystem::directory_iterator(std::filesystem::absolute(file_).parent_path(), problem)) {
            if (++count > kMostUnpackedFiles) break;
            std::filesystem::create_symlink(entry.path(), folder / entry.path().filename(), problem);
        }
        return target;
    }

    std::filesystem::path unzip(std::filesystem::path folder) {
        const Archive archive(file_);
        if (archive.names().size() > kMostUnpackedFiles)
            throw Error("the zip holds more than 10,000 files; unpack it, and open the folder");
        MaybeInt total = 0;
        for (const std::string& name : archive.names()) total = checkedAdd(total, archive.size(name));
        allow(total.value_or(kMaxInt));
        for (const std::string& name : archive.names()) {
            const auto target = pathBeside(folder / "zip", name);
            if (!target || name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
            std::error_code problem;
            std::filesystem::create_directories(target->parent_path(), problem);
            write(*target, [&](Int offset) { return archive.read(name, offset, kUnpackStep); });
        }
        while (std::filesystem::is_directory(folder) &&
               std::distance(std::filesystem::directory_iterator(folder), {}) == 1)
            folder = std::filesystem::directory_iterator(folder)->path();
        return folder;
    }

private:
    void allow(Int bytes) const {
        if (bytes > allowance_)
            throw Error(fmt::format(
                "it unpacks to more than {}, the limit for a file of its size; unpack it, and open the model",
                humanBytes(allowance_)));
    }

    void write(const std::filesystem::path& target, const std::function<std::string(Int offset)>& nextPart) {
        std::ofstream output(target, std::ios::binary);
        for (Int offset = 0; output; offset += kUnpackStep) {
            progress_.report("Unpacking", 0, 0);
            const std::string part = nextPart(offset);
            written_ += std::ssize(part);
            allow(written_);
            if (output.write(part.data(), std::ssize(part)) && std::ssize(part) < kUnpackStep) break;
        }
        if (!output.flush())
            throw Error(fmt::format("{} cannot be unpacked into the temporary folder, which may be full",
                                    target.filename().string()));
    }

    const std::filesystem::path& file_;
    const Progress& progress_;
    Int allowance_;
    Int written_ = 0;
};

} // namespace

bool isGzip(std::string_view head) {
    return head.starts_with("\x1f\x8b\x08");
}

Unpacked::Unpacked(const std::filesystem::path& file, const Progress& progress)
    : folder_(QDir::tempPath().toStdString(), "shapescope-", "there is no temporary folder to unpack it into") {
    Unpacker unpacker(file, progress);
    path_ = isGzip(readPart(file, 0, 3)) ? unpacker.gunzip(folder_.path()) : unpacker.unzip(folder_.path());
}

} // namespace shapescope
