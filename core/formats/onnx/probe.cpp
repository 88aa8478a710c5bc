#include <protozero/pbf_reader.hpp>

#include "core/base/text.h"
#include "core/formats/onnx/fields.h"
#include "core/formats/onnx/onnx_reader.h"

namespace shapescope::onnx {

// There is no magic number, so go by whether the first fields have the numbers and wire types of a ModelProto.
bool probe(std::string_view head) {
    constexpr int kFieldsToCheck = 3;
    int checked = 0;
    try {
        protozero::pbf_reader reader(head.data(), head.size());
        while (checked < kFieldsToCheck && reader.next()) {
            using namespace model_field;
            const std::uint32_t field = reader.tag();
            const bool isNumber = field == IrVersion || field == Version;
            const bool isKnown =
                field <= Opset || field == Props || field == Training || field == Function || field == Devices;
            if (!isKnown || reader.wire_type() != (isNumber ? protozero::pbf_wire_type::varint
                                                            : protozero::pbf_wire_type::length_delimited)) {
                return false;
            }
            ++checked;
            reader.skip();
        }
    } catch (const protozero::end_of_buffer_exception&) {
        return checked > 1 || head.starts_with("\x08"); // the head ended inside a long field
    } catch (const protozero::exception&) {
        return false;
    }
    return checked > 0;
}

bool recognise(std::string_view head, const std::filesystem::path& path) {
    return probe(head) &&
           (!byName(head, path).empty() || (head.starts_with("\x08") && head.size() > 2 && head[2] == '\x12'));
}

std::filesystem::path byName(std::string_view /*head*/, const std::filesystem::path& path) {
    return asciiLower(path.extension().string()) == ".onnx" ? path : std::filesystem::path();
}

} // namespace shapescope::onnx
