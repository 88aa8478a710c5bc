#include "core/formats/executorch/container.h"

#include <fmt/ranges.h>
#include <set>

#include "core/formats/pytorch/dtypes.h"
#include "core/io/bytes.h"
#include "core/model/decode.h"
#include "core/model/remarks.h"

namespace shapescope::executorch {
namespace {

constexpr std::size_t kHeaderStart = 8;

/// The header's 64-bit fields follow its mark and its length.
std::uint64_t headerField(std::string_view bytes, std::size_t index) {
    ByteReader reader(bytes, "the header");
    reader.take(kHeaderStart + 8 + 8 * index);
    return reader.read<std::uint64_t>();
}

/// Empty unless all of it is there.
std::string_view within(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size) : std::string_view();
}

std::string_view segmentOf(std::string_view bytes, std::uint64_t base, const wire::Segment* segment) {
    return segment && base <= bytes.size() ? within(bytes.substr(base), segment->offset(), segment->size())
                                           : std::string_view();
}

DataPlace placeIn(const InputFile& file, std::string_view part) {
    return {file.path(), {}, part.empty() ? 0 : part.data() - file.bytes().data(), std::ssize(part)};
}

} // namespace

std::vector<Int> stridesFor(const std::vector<Int>& dims, const std::vector<Int>& order) {
    if (order.size() != dims.size() || std::ranges::is_sorted(order) || std::ranges::max(order) >= std::ssize(dims))
        return {};
    std::vector<Int> strides(dims.size());
    Int stride = 1;
    for (const Int axis : order | std::views::reverse) {
        strides[static_cast<std::size_t>(axis)] = stride;
        stride = checkedMultiply(stride, dims[static_cast<std::size_t>(axis)]).value_or(0);
    }
    return strides;
}

std::map<std::string, NamedBytes> readDataFile(const InputFile& file) {
    if (!hasMark(file.bytes(), "FH01", kHeaderStart)) throw Error("the file of tensors has no header");
    const auto& root = flat::verified<wire::DataFile>(file.bytes(), "the file of tensors");
    std::map<std::string, NamedBytes> all;
    for (const wire::NamedData* named : flat::items(root.named_data())) {
        NamedBytes& entry = all[flat::text(named->key())];
        entry.place = placeIn(
            file, segmentOf(file.bytes(), headerField(file.bytes(), 2), flat::at(root.segments(), named->segment())));
        if (!named->layout()) continue;
        entry.tensor = {dtypeFromScalarType(named->layout()->scalar_type()), flat::integers(named->layout()->sizes())};
        entry.place.strides = stridesFor(entry.tensor->dims, flat::integers(named->layout()->dim_order()));
    }
    return all;
}

ProgramFile::ProgramFile(const InputFile& file, std::string_view bytes, ModelBuilder& builder)
    : file_(file), bytes_(bytes), builder_(builder), program_(flat::verified<wire::Program>(bytes, "the program")) {
    if (hasMark(bytes, "eh00", kHeaderStart)) segmentBase_ = headerField(bytes, 1);
    for (const wire::NamedData* named : flat::items(program_.named_data()))
        named_[flat::text(named->key())] = {placeIn(file, segment(named->segment()))};
}

std::string_view ProgramFile::segment(Int index) {
    const wire::Segment* record = flat::at(program_.segments(), index);
    const std::string_view found = segmentOf(bytes_, segmentBase_, record);
    isCutShort_ = isCutShort_ || (record && record->size() != found.size());
    return found;
}

std::string_view ProgramFile::blob(const wire::Delegate& delegate) {
    if (!delegate.blob()) return {};
    if (delegate.blob()->is_in_segment() != 0) return segment(delegate.blob()->index());
    const wire::Bytes* stored = flat::at(program_.inline_blobs(), delegate.blob()->index());
    return stored ? flat::bytes(stored->data()) : std::string_view();
}

void ProgramFile::addDataFile(const std::filesystem::path& name) {
    if (!dataFiles_.insert(name).second) return;
    std::error_code problem;
    const std::filesystem::path path = std::filesystem::absolute(file_.path(), problem).parent_path() / name;
    if (!hasMark(readPart(path, 0, kHeaderStart), "FT01")) return;
    try {
        named_.merge(readDataFile(InputFile(builder_.model().companions.emplace_back(path))));
    } catch (const Error& error) {
        damaged_.insert(fmt::format("{} cannot be read: {}.", name.string(), error.what()));
    }
}

/// A program does not name its files of tensors. That of its own name comes first, and then all beside it count.
void ProgramFile::findDataFile(const std::string& key) {
    addDataFile(file_.path().filename().replace_extension(".ptd"));
    if (named_.contains(key)) return;
    if (!neighbours_) neighbours_ = neighboursOf(file_.path());
    if (const auto holder = neighbours_->holders.find(key); holder != neighbours_->holders.end())
        addDataFile(holder->second);
}

bool ProgramFile::locate(StoredTensor& tensor, const std::string& key) {
    if (!named_.contains(key)) findDataFile(key);
    const auto found = named_.find(key);
    if (found == named_.end()) {
        missing_.push_back(key);
        return false;
    }
    const auto& [place, stated] = found->second;
    if (stated && (stated->dtype != tensor.dtype || stated->dims != tensor.dims)) {
        mismatched_.push_back(fmt::format("{} is {} [{}] in {}, but {} [{}] in the program", key,
                                          infoOf(stated->dtype).name, fmt::join(stated->dims, ", "),
                                          place.file.filename().string(), infoOf(tensor.dtype).name,
                                          fmt::join(tensor.dims, ", ")));
    } else if (place.length < bytesOf(tensor.dtype, tensor.elementCount())) {
        missing_.push_back(key);
    } else {
        tensor.place = std::make_shared<DataPlace>(place);
    }
    if (place.file != file_.path()) tensor.external = {place.file.filename().string(), place.offset, place.length};
    return true;
}

void ProgramFile::locate(StoredTensor& tensor, std::string_view bytes) {
    const MaybeInt needed = bytesOf(tensor.dtype, tensor.elementCount());
    if (needed && *needed <= std::ssize(bytes))
        tensor.place = std::make_shared<DataPlace>(placeIn(file_, bytes.substr(0, static_cast<std::size_t>(*needed))));
    isCutShort_ = isCutShort_ || (needed && !tensor.place);
}

void ProgramFile::locate(StoredTensor& tensor, const wire::Tensor& record) {
    if (record.extras() && record.extras()->is_external() != 0) {
        locate(tensor, flat::text(record.extras()->name()));
        return;
    }
    if (record.data_index() == 0) return;
    const wire::Offsets* offsets =
        record.placement() ? flat::at(program_.initial_data(),
                                      record.extras() ? static_cast<Int>(record.extras()->initial_data_segments()) : 0)
                           : program_.constants();
    std::string_view bytes;
    if (offsets && record.data_index() < flat::count(offsets->offsets())) {
        bytes = segment(offsets->segment());
        bytes.remove_prefix(std::min<std::uint64_t>(bytes.size(), flat::at(offsets->offsets(), record.data_index())));
    } else if (const wire::Bytes* stored = flat::at(program_.inline_constants(), record.data_index())) {
        bytes = flat::bytes(stored->data());
    }
    locate(tensor, bytes);
    if (!tensor.place) return;
    DataPlace place = *tensor.place;
    place.strides = stridesFor(tensor.dims, flat::integers(record.dim_order()));
    if (!record.placement() && place.strides.empty())
        setElements(tensor, bytes.substr(0, static_cast<std::size_t>(place.length.value_or(0))));
    tensor.place = std::make_shared<DataPlace>(std::move(place));
}

std::string ProgramFile::scaleBytes(const StoredTensor& scales) {
    const Int count = scales.elementCount().value_or(kMaxInt);
    if (!scales.place || count > scalesLeft_) return {};
    scalesLeft_ -= count;
    const Int length = bytesOf(scales.dtype, count).value_or(0);
    return readPart(scales.place->file, scales.place->offset, length);
}

void ProgramFile::addWeight(ValueId id, StoredTensor tensor) {
    Model& model = builder_.model();
    const ValueId first = tensor.place && tensor.place->length > 0
                              ? weights_.try_emplace({tensor.place->file, tensor.place->offset}, id).first->second
                              : id;
    if (first != id)
        markTied(model.values[id], model.graphs[model.values[first].graph].name + "/" + model.values[first].name);
    builder_.addWeight(id, std::move(tensor));
}

void ProgramFile::finish() {
    // Each stretch of the file counts once, for the first that claims it.
    std::set<const char*> claimed;
    Int rest = std::ssize(file_.bytes());
    const auto claim = [&](const std::string& title, std::string_view bytes) {
        if (bytes.empty() || !claimed.insert(bytes.data()).second) return;
        auto& parts = builder_.model().fileParts;
        const auto found = std::ranges::find(parts, title, &FilePart::name);
        (found == parts.end() ? parts.emplace_back(FilePart{title}) : *found).bytes += std::ssize(bytes);
        rest -= std::ssize(bytes);
    };
    if (program_.constants()) claim("constants", segment(program_.constants()->segment()));
    for (const wire::Bytes* stored : flat::items(program_.inline_constants()))
        claim("constants", flat::bytes(stored->data()));
    for (const wire::Offsets* initial : flat::items(program_.initial_data()))
        claim("initial state", segment(initial->segment()));
    for (const wire::Method* method : flat::items(program_.methods())) {
        for (const wire::Delegate* delegate : flat::items(method->delegates()))
            claim(flat::text(delegate->backend()) + " blobs", blob(*delegate));
    }
    for (const wire::NamedData* named : flat::items(program_.named_data()))
        claim("delegates' weights", segment(named->segment()));
    if (const Int around = std::ssize(file_.bytes()) - std::ssize(bytes_); around > 0) {
        builder_.model().fileParts.push_back({"test cases", around});
        rest -= around;
    }
    builder_.model().fileParts.push_back({"program and padding", std::max<Int>(rest, 0)});

    if (isCutShort_)
        builder_.notice(Severity::Warning, RuleId::TruncatedFile,
                        fmt::format("The file is cut short at byte {}: some of its constants or blobs are missing.",
                                    withThousands(std::ssize(file_.bytes()))));
    if (neighbours_ && !missing_.empty()) damaged_.insert(neighbours_->damaged.begin(), neighbours_->damaged.end());
    for (const std::string& sentence : damaged_) builder_.notice(Severity::Warning, RuleId::MissingWeights, sentence);
    if (!missing_.empty())
        builder_.notice(Severity::Warning, RuleId::MissingWeights,
                        fmt::format("No .ptd beside the program holds the data of {}.", listed(missing_, 3)));
    if (!mismatched_.empty())
        builder_.notice(Severity::Warning, RuleId::WeightsMismatch,
                        fmt::format("The weights do not match the program: {}.", listed(mismatched_, 2)));
}

} // namespace shapescope::executorch
