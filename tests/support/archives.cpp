#include "tests/support/archives.h"

#include <zlib.h>
#include <filesystem>

#include "tests/support/onnx_file.h"

namespace shapescope::test {
namespace {

std::string littleEndian(std::size_t number, std::size_t width) {
    std::string bytes;
    for (; bytes.size() < width; number >>= 8U) bytes += static_cast<char>(number & 0xffU);
    return bytes;
}

} // namespace

std::string zipOf(const NamedFiles& entries) {
    std::string body;
    std::string directory;
    for (const auto& [name, bytes] : entries) {
        const uLong checksum =
            crc32_z(0, static_cast<const Bytef*>(static_cast<const void*>(bytes.data())), bytes.size());
        const std::string common = littleEndian(20, 10) + littleEndian(checksum, 4) + littleEndian(bytes.size(), 4) +
                                   littleEndian(bytes.size(), 4) + littleEndian(name.size(), 4);
        directory.append("PK\x01\x02")
            .append(littleEndian(20, 2))
            .append(common)
            .append(10, '\0')
            .append(littleEndian(body.size(), 4))
            .append(name);
        body.append("PK\x03\x04").append(common).append(name).append(bytes);
    }
    return body + directory + "PK\x05\x06" + littleEndian(0, 4) + littleEndian(entries.size(), 2) +
           littleEndian(entries.size(), 2) + littleEndian(directory.size(), 4) + littleEndian(body.size(), 6);
}

std::string gzipOf(std::string_view bytes) {
    const std::filesystem::path path = scratchPath("packing.gz");
    gzFile file = gzopen(path.string().c_str(), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
    return contentsOf(path);
}

} // namespace shapescope::test
