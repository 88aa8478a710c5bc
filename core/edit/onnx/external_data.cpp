#include "core/edit/onnx/external_data.h"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>

#include "core/base/error.h"
#include "core/formats/onnx/dtypes.h"

namespace shapescope::onnx {
namespace {

constexpr Int kPageBytes = 4096; // runtimes map a tensor that starts on a page
constexpr Int kExternalLocation = 1;

/// Nothing for a tensor that holds its own bytes.
std::optional<ExternalData> externalDataOf(Record& tensor) {
    if (tensor.integer(tensor_field::Location) != kExternalLocation) return std::nullopt;
    ExternalData data;
    for (const Record* entry : tensor.messages(tensor_field::External)) {
        const std::string_view key = entry->text(entry_field::Key);
        const std::string_view text = entry->text(entry_field::Value);
        if (key == "location") data.location = text;
        if (key == "offset") data.offset = parseInt(text).value_or(-1);
        if (key == "length") data.length = parseInt(text).value_or(-1);
    }
    if (!data.length) {
        const DType dtype = dtypeFromOnnx(tensor.integer(tensor_field::DataType).value_or(0));
        data.length = bytesOf(dtype, productOf(tensor.integers(tensor_field::Dims)));
    }
    return data;
}

/// The checksum goes, because it is that of the whole old file.
void pointTo(Record& tensor, const std::string& location, Int offset, Int length) {
    tensor.removeIf(tensor_field::External, [](Record& entry) {
        return hasWord("location offset length checksum", entry.text(entry_field::Key));
    });
    const auto add = [&](std::string_view key, const std::string& text) {
        tensor.addMessage(tensor_field::External).add(entry_field::Key, key).add(entry_field::Value, text);
    };
    add("location", location);
    add("offset", std::to_string(offset));
    add("length", std::to_string(length));
    tensor.set(tensor_field::Location, kExternalLocation);
}

std::optional<std::filesystem::path> readableDataFile(const Draft& draft, const ExternalData& data) {
    std::error_code absent;
    auto path = pathBeside(draft.source().path(), data.location);
    return path && std::filesystem::is_regular_file(*path, absent) ? path : std::nullopt;
}

} // namespace

DataFile::DataFile(Draft& draft, const std::string& name, Int mostBytes) {
    std::set<std::string> missing;
    place(externalTensors(draft, missing), name, true);
    if (isNeeded()) draft.note(fmt::format("The external data is in {}.", name));
    if (draft.file().size() > mostBytes) {
        place(takeLargeTensors(draft), name, false);
        draft.note(fmt::format("The weights are in {}, because an ONNX file holds at most 2 GiB.", name));
    }
    if (draft.file().size() > mostBytes)
        throw Error("the copy would pass 2 GiB, even with its weights as external data");
    if (missing.empty()) return;
    if (isNeeded() && missing.contains(name))
        throw Error(fmt::format("the model names a missing file {}, as the copy's data would be called", name));
    draft.note(fmt::format("The copy names the same missing external data as the original: {}.",
                           listed({missing.begin(), missing.end()}, 3)));
}

std::vector<DataFile::Moved> DataFile::externalTensors(Draft& draft, std::set<std::string>& missing) {
    std::vector<Moved> tensors;
    for (Record* tensor : tensorsOf(draft.file())) {
        const std::optional<ExternalData> data = externalDataOf(*tensor);
        if (!data) continue;
        const std::optional<std::filesystem::path> path = readableDataFile(draft, *data);
        if (!path) {
            missing.insert(std::filesystem::path(data->location).lexically_normal().string());
            continue;
        }
        std::error_code problem;
        const auto size = static_cast<Int>(std::filesystem::file_size(*path, problem));
        const bool starts = data->offset >= 0 && data->offset <= size;
        const Int length = starts ? data->length.value_or(size - data->offset) : -1;
        if (length < 0 || length > size - data->offset) {
            throw Error(fmt::format("the tensor \"{}\" does not lie within its file {}",
                                    tensor->text(tensor_field::Name), data->location));
        }
        tensors.push_back({tensor, {*path, data->offset, length}});
    }
    return tensors;
}

std::vector<DataFile::Moved> DataFile::takeLargeTensors(Draft& draft) {
    using namespace tensor_field;
    const std::string_view source = draft.source().bytes();
    std::vector<Moved> tensors;
    for (Record* tensor : tensorsOf(draft.file())) {
        if (isSmallTensor(*tensor) || externalDataOf(*tensor)) continue;
        // Packed floats are the same bytes as raw data, but other lists are not.
        for (const Record::Number field : {RawData, FloatData, DoubleData}) {
            const std::vector<std::string_view> parts = tensor->texts(field);
            if (parts.size() != 1 || !liesWithin(parts[0], source)) continue;
            tensors.push_back({tensor, {draft.source().path(), parts[0].data() - source.data(), std::ssize(parts[0])}});
            tensor->remove(field);
            break;
        }
    }
    return tensors;
}

void DataFile::place(std::vector<Moved> tensors, const std::string& name, bool keepsAlignment) {
    std::ranges::stable_sort(tensors, [](const Moved& a, const Moved& b) {
        return std::tie(a.from.file, a.from.offset) < std::tie(b.from.file, b.from.offset);
    });
    const std::size_t first = runs_.size();
    for (const auto& [tensor, from] : tensors) {
        const bool continues = runs_.size() > first && runs_.back().file == from.file &&
                               from.offset <= runs_.back().offset + runs_.back().length;
        if (!continues) {
            const Int withinPage = keepsAlignment ? from.offset % kPageBytes : 0;
            const Int target = ceilDivide(size() - withinPage, kPageBytes) * kPageBytes + withinPage;
            runs_.push_back({from.file, from.offset, 0, target});
        }
        Run& run = runs_.back();
        run.length = std::max(run.length, from.offset + from.length - run.offset);
        pointTo(*tensor, name, run.target + from.offset - run.offset, from.length);
    }
}

void DataFile::write(StreamedFile& file) const {
    for (const Run& run : runs_) {
        file.padTo(run.target);
        file.copy(run.file, run.offset, run.length);
    }
}

void detachExternalData(Draft& draft) {
    constexpr Int kMostSmallBytes = 16 * kMaxSmallElements;
    for (Record* tensor : tensorsOf(draft.file())) {
        const std::optional<ExternalData> data = externalDataOf(*tensor);
        const auto path = data ? readableDataFile(draft, *data) : std::nullopt;
        if (!path) continue;
        tensor->remove(tensor_field::External);
        tensor->remove(tensor_field::Location);
        const Int length = std::min(data->length.value_or(0), kMostSmallBytes);
        if (isSmallTensor(*tensor)) tensor->set(tensor_field::RawData, readPart(*path, data->offset, length));
    }
}

} // namespace shapescope::onnx
