#include "core/formats/other_files.h"

#include <fmt/format.h>
#include <QRegularExpression>
#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/catalogue.h"

namespace shapescope {
namespace {

using namespace std::string_view_literals;

struct FileMark {
    std::size_t offset;
    std::string_view bytes;
    std::string_view what;
};

constexpr auto kArchiveMarks = std::to_array<FileMark>({
    {257, "ustar", "a tar"},
    {0, "\xfd\x37zXZ\0"sv, "an xz"},
    {0, "\x28\xb5\x2f\xfd", "a Zstandard"},
    {0, "BZh", "a bzip2"},
    {0, "7z\xbc\xaf", "a 7-Zip"},
});

struct OtherFormat {
    std::optional<QRegularExpression> signature;
    std::string extensions;
    std::string message;
};

std::vector<OtherFormat> readOtherFormats() {
    std::vector<OtherFormat> formats;
    for (const std::string_view line : split(otherFormatsTable(), '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const QStringList cells = QString::fromUtf8(line.data(), std::ssize(line)).split(" ; ");
        formats.push_back({cells.at(1) == "-" ? std::nullopt : std::optional(QRegularExpression(cells.at(1))),
                           cells.at(2).toStdString(),
                           notSupported(cells.at(0).toStdString()) + "; " + cells.at(3).toStdString()});
    }
    return formats;
}

const std::vector<OtherFormat>& otherFormats() {
    static const std::vector<OtherFormat> kFormats = readOtherFormats();
    return kFormats;
}

} // namespace

std::string notSupported(std::string_view what) {
    return fmt::format("this is {}, a format that is not supported", what);
}

std::string explainByContent(std::string_view head) {
    const auto isIn = [&](const FileMark& mark) {
        return head.substr(std::min(head.size(), mark.offset)).starts_with(mark.bytes);
    };
    const QString start = QString::fromLatin1(head.data(), std::ssize(head));
    for (const OtherFormat& format : otherFormats()) {
        if (format.signature && format.signature->match(start).hasMatch()) return format.message;
    }
    if (const auto mark = std::ranges::find_if(kArchiveMarks, isIn); mark != kArchiveMarks.end())
        return fmt::format("this is {} archive; unpack it, and open the model inside", mark->what);
    const std::string text = asciiLower(trimmed(withoutByteOrderMark(head)));
    const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    if (text.starts_with("version https://git-lfs"))
        return "this is a Git LFS pointer, not the model; run `git lfs pull` in its repository";
    if (text.starts_with("/annex/objects/"))
        return "this is a git-annex pointer, not the model; run `git annex get` on it";
    if (text.starts_with('<') && (has("<!doctype html") || has("<html")))
        return "this is a saved HTML page, not the model; download the file itself, with the page's \"raw\" or "
               "\"download\" link";
    if (text.starts_with('[') && (has("\"model_loading_") || has("\"averagems\"")))
        return "this is a profile; open its model, and then drop this file on it or name it with --data";
    if (head.find_first_not_of('\0') == std::string_view::npos)
        return fmt::format("its first {} are all zero, as in a download that has not finished",
                           counted(std::ssize(head), "byte"));
    return {};
}

std::string explainByName(const std::filesystem::path& path) {
    const std::filesystem::path named = path.has_filename() ? path : path.parent_path();
    std::error_code missing;
    if (!std::filesystem::exists(named, missing) || isNamedLikeModel(named) || !named.has_extension()) return {};
    const std::string extension = asciiLower(named.extension().string());
    for (const OtherFormat& format : otherFormats()) {
        if (hasWord(format.extensions, extension)) return format.message;
    }
    return {};
}

} // namespace shapescope
