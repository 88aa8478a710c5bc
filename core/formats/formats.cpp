#include "core/formats/formats.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/other_files.h"
#include "core/io/archive.h"
#include "core/io/input_file.h"
#include "core/io/json_file.h"
#include "core/io/unpacked.h"
#include "core/model/shard_index.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

constexpr Int kHeadBytes = 4096;

const Format* recognisedAs(std::string_view head, const fs::path& path) {
    for (const Format& format : allFormats()) {
        if (format.recognise && format.recognise(head, path)) return &format;
    }
    return nullptr;
}

/// What a file is that no format could read; empty if nothing shows that.
std::string explanationOf(std::string_view head, const fs::path& path) {
    if (std::string cause = explainByContent(head); !cause.empty()) return cause;
    for (const Format& format : allFormats()) {
        if (!format.explain) continue;
        if (std::string cause = format.explain(head); !cause.empty()) return cause;
    }
    return explainByName(path);
}

const Format* likeliestFormat(std::string_view head) {
    for (const Format& format : allFormats()) {
        if (format.probe && format.probe(head)) return &format;
    }
    return nullptr;
}

/// A shard whose index is lost must not pass for the whole model.
void noteLoneShard(Model& model, const InputFile& input) {
    const Int count = shardCountInName(input.path());
    if (count <= 1 || !model.holdsOnlyWeights() || !model.companions.empty()) return;
    if (startsLikeJson(input.bytes().substr(0, kHeadBytes))) return; // an export has the notices of its original
    model.readerNotices.push_back(
        {Severity::Warning, RuleId::MissingWeights,
         fmt::format(
             "{} is only one of {}, and no index beside it names it. The model's other tensors are not counted.",
             input.path().filename().string(), counted(count, "shard"))});
}

/// MediaPipe puts zeros before its zips, so that the models inside are aligned.
bool isPaddedZip(std::string_view head) {
    constexpr std::size_t kMostPadding = 64;
    const std::size_t start = head.find_first_not_of('\0');
    return start <= kMostPadding && isZip(head.substr(start));
}

/// Empty unless the file has the extension of a format.
std::string misleadingName(const fs::path& path) {
    const std::string extension = asciiLower(path.extension().string());
    for (const Format& format : allFormats()) {
        if (hasWord(format.extensions, extension))
            return fmt::format(", although it is named like one of {}", format.title);
    }
    return {};
}

Model readFile(const InputFile& input, const Progress& progress) {
    const std::string_view head = input.bytes().substr(0, kHeadBytes);
    const Format* recognised = recognisedAs(head, input.path());
    try {
        const Format* format = recognised ? recognised : likeliestFormat(head);
        if (!format) throw Error("not a model in any format that Shapescope reads" + misleadingName(input.path()));
        Model model = format->read(input, progress);
        input.throwIfCut();
        noteLoneShard(model, input);
        for (const Format& other : allFormats()) {
            if (other.annotate && model.holdsOnlyWeights() && !model.language) other.annotate(model, input.path());
        }
        return model;
    } catch (const Error&) {
        input.throwIfCut();
        // A reader that is sure of its file knows best what is wrong with it.
        if (recognised && recognised->evidence != Format::Evidence::Guess) throw;
        if (const std::string cause = explanationOf(head, input.path()); !cause.empty()) throw Error(cause);
        throw;
    }
}

/// The path that stands for the model that a folder is; empty if it is none.
fs::path modelOfFolder(const fs::path& folder) {
    const Format* format = formatOfFolder(folder);
    return format ? format->folder.modelIn(folder) : fs::path();
}

bool hasUsualName(const std::string& name) {
    if (name.starts_with("model.")) return true;
    for (const Format& format : allFormats()) {
        for (const std::string_view start : words(format.usualNames)) {
            if (name.starts_with(start)) return true;
        }
    }
    return false;
}

} // namespace

const Format* formatOfFolder(const fs::path& folder) {
    for (const Format& format : allFormats()) {
        if (format.folder.modelIn && !format.folder.modelIn(folder).empty()) return &format;
    }
    return nullptr;
}

fs::path modelOf(const fs::path& file) {
    const std::string head = readPart(file, 0, kHeadBytes);
    for (const Format& format : allFormats()) {
        if (fs::path whole = format.wholeOf ? format.wholeOf(head, file) : fs::path(); !whole.empty()) return whole;
        if (format.recognise && format.recognise(head, file)) return file;
    }
    return isGzip(head) && isNamedLikeModel(file.stem()) ? file : fs::path();
}

bool isWrapped(const fs::path& file) {
    const std::string head = readPart(file, 0, kHeadBytes);
    const Format* likeliest = likeliestFormat(head);
    const bool isOwn = recognisedAs(head, file) || (likeliest && likeliest->evidence == Format::Evidence::Magic);
    return isGzip(head) || (isPaddedZip(head) && !isOwn && explainByName(file).empty());
}

Model readModel(const fs::path& path, const Progress& progress) {
    for (const Format& format : allFormats()) {
        if (format.folder.isModel && format.folder.isModel(path)) return format.folder.read(path, progress);
    }
    const InputFile input(path);
    if (input.bytes().empty()) throw Error("the file is empty");
    return readFile(input, progress);
}

std::vector<fs::path> modelsAt(const fs::path& path) {
    std::error_code problem;
    if (!fs::is_directory(path, problem)) {
        fs::path model = modelOf(path);
        const bool isOnlyAPart = model.empty() && fs::is_regular_file(path, problem) &&
                                 explanationOf(readPart(path, 0, kHeadBytes), path).empty();
        if (isOnlyAPart) {
            model = modelOfFolder(path.has_parent_path() ? path.parent_path() : ".");
        }
        return {model.empty() ? path : model};
    }
    if (fs::path model = modelOfFolder(path); !model.empty()) return {model};
    std::set<fs::path> models;
    for (const auto& entry : fs::directory_iterator(path, problem)) {
        const bool isPackage = isNamedLikeModel(entry.path()) && entry.is_directory(problem);
        models.insert(isPackage ? modelOfFolder(entry.path()) : modelOf(entry.path()));
    }
    models.erase(fs::path());
    if (!models.empty()) return {models.begin(), models.end()};
    if (const std::string cause = explainByName(path); !cause.empty()) throw Error(cause);
    for (const Format& format : allFormats()) {
        const fs::path last = path / format.lastResortName;
        if (format.probe && last.has_filename() && format.probe(readPart(last, 0, kHeadBytes))) return {last};
    }
    throw Error(problem ? problem.message() : "the folder holds no model");
}

std::string modelTitle(const fs::path& path) {
    std::error_code problem;
    const fs::path whole = fs::absolute(path, problem).lexically_normal();
    const fs::path file = whole.has_filename() ? whole : whole.parent_path();
    const std::string name = file.filename().string();
    return hasUsualName(name) ? file.parent_path().filename().string() + "/" + name : name;
}

} // namespace shapescope
