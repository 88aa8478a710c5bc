#include "packaging/template.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/formats/catalogue.h"

namespace shapescope {
namespace {

std::string mimeRecord(const FileType& type) {
    std::string record = fmt::format("  <mime-type type=\"{}\">\n", type.mime);
    record += fmt::format("    <comment>{}</comment>\n", type.comment);
    for (const std::string_view extension : words(type.extensions)) {
        record += fmt::format("    <glob pattern=\"*{}\"/>\n", extension);
    }
    if (!type.magic.empty()) {
        record += fmt::format("    <magic><match type=\"string\" value=\"{}\" offset=\"{}\"/></magic>\n", type.magic,
                              type.magicOffset);
    }
    return record + "  </mime-type>\n";
}

void fill(std::string& text, std::string_view mark, std::string_view content) {
    if (const std::size_t at = text.find(mark); at != std::string::npos) text.replace(at, mark.size(), content);
}

} // namespace

std::string filledTemplate(std::string text) {
    std::string keywords;
    std::string types;
    std::string records;
    for (const Format* format : listedFormats()) {
        keywords += fmt::format("{};", format->title);
        for (const FileType& type : format->fileTypes) {
            types += fmt::format("{};", type.mime);
            records += mimeRecord(type);
        }
    }
    fill(text, "@FORMATS@", formatTitles("and"));
    fill(text, "@KEYWORDS@", keywords);
    fill(text, "@MIME_TYPES@", types);
    fill(text, "@MIME_INFO@", records);
    return text;
}

} // namespace shapescope
