#include "core/formats/format.h"
#include "core/formats/json/json_reader.h"
#include "core/io/json_file.h"

namespace shapescope::json {

Format descriptor() {
    return {
        .otherPatterns = "*.json",
        .evidence = Format::Evidence::Schema,
        .recognise = recognise,
        .probe = startsLikeJson,
        .read = read,
    };
}

} // namespace shapescope::json
