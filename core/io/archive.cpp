#include "core/io/archive.h"

#include <fmt/format.h>
#include <zip.h>
#include <algorithm>
#include <deque>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope {
namespace {

using Zip = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipEntry = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

/// Opens the source that `make` returns.
template <typename Make>
Zip openZip(Make make) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = make(&error);
    Zip zip(source ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr, zip_discard);
    std::string cause = zip_error_strerror(&error);
    const int code = zip_error_code_zip(&error);
    constexpr int kTruncatedZip = 35; // ZIP_ER_TRUNCATED_ZIP, which older releases of libzip do not declare
    const bool lacksDirectory = code == ZIP_ER_NOZIP || code == ZIP_ER_INCONS || code == kTruncatedZip;
    if (zip_stat_t whole; source && lacksDirectory && zip_source_stat(source, &whole) == 0)
        cause = fmt::format("it ends at byte {} without a whole directory, so it was probably cut short", whole.size);
    zip_error_fini(&error);
    if (zip) return zip;
    zip_source_free(source);
    throw Error("the zip archive cannot be read: " + cause);
}

std::optional<zip_stat_t> statOf(zip_t* zip, const std::string& name) {
    zip_stat_t stat;
    return zip_stat(zip, name.c_str(), 0, &stat) == 0 && stat.size <= kMaxInt ? std::optional(stat) : std::nullopt;
}

} // namespace

struct Archive::Handles {
    Handles() = default;
    Handles(const Handles&) = delete;
    Handles& operator=(const Handles&) = delete;
    ~Handles() {
        entry.reset();
        while (!zips.empty()) zips.pop_back(); // an inner one reads from the one before it
    }

    zip_stat_t require(const std::string& name) const {
        const auto stat = statOf(zips.back().get(), name);
        if (!stat) throw Error(fmt::format("the archive has no {}", name));
        return *stat;
    }

    std::deque<std::string> unpacked;
    std::vector<Zip> zips;
    // The last entry stays open, so that reading a packed one piece by piece unpacks it only once.
    ZipEntry entry{nullptr, zip_fclose};
    zip_uint64_t entryIndex = 0;
    Int position = 0;
};

Archive::Archive(const std::filesystem::path& file, std::vector<std::string> within)
    : file_(file), within_(std::move(within)), handles_(std::make_unique<Handles>()) {
    std::vector<Zip>& zips = handles_->zips;
    zips.push_back(
        openZip([&](zip_error_t* error) { return zip_source_file_create(file.string().c_str(), 0, -1, error); }));
    for (const std::string& name : within_) {
        const zip_stat_t stat = handles_->require(name);
        const std::string* bytes =
            stat.comp_method == ZIP_CM_STORE ? nullptr : &handles_->unpacked.emplace_back(read(name));
        handles_->entry.reset();
        zips.push_back(openZip([&](zip_error_t* error) {
            return bytes ? zip_source_buffer_create(bytes->data(), bytes->size(), 0, error)
                         : zip_source_zip(zips.back().get(), zips.back().get(), stat.index, 0, 0, -1);
        }));
    }
    for (zip_int64_t index = 0; index < zip_get_num_entries(zips.back().get(), 0); ++index) {
        if (const char* name = zip_get_name(zips.back().get(), static_cast<zip_uint64_t>(index), 0))
            names_.emplace_back(name);
    }
}

Archive::~Archive() = default;

std::optional<std::string> Archive::find(std::string_view name) const {
    std::optional<std::string> best;
    for (const std::string& each : names_) {
        const bool matches =
            each.ends_with(name) && (each.size() == name.size() || each[each.size() - name.size() - 1] == '/');
        if (matches && (!best || each.size() < best->size())) best = each;
    }
    return best;
}

MaybeInt Archive::size(const std::string& name) const {
    const auto stat = statOf(handles_->zips.back().get(), name);
    return stat ? MaybeInt(static_cast<Int>(stat->size)) : std::nullopt;
}

std::string Archive::read(const std::string& name) const {
    const zip_stat_t stat = handles_->require(name);
    const auto size = static_cast<Int>(stat.size);
    if (size > kMaxEntryBytes) {
        throw Error(fmt::format("{} unpacks to {}, more than the limit of {}", name, humanBytes(size),
                                humanBytes(kMaxEntryBytes)));
    }
    std::string bytes = read(name, 0, size);
    // The checksum is compared on reading past the end. A writer that skips checksums leaves them 0.
    char spare = 0;
    if (std::ssize(bytes) != size || (stat.crc != 0 && zip_fread(handles_->entry.get(), &spare, 1) != 0))
        throw Error(fmt::format("{} in the archive is damaged: its checksum is wrong, somewhere before its byte {}",
                                name, bytes.size()));
    return bytes;
}

std::string Archive::read(const std::string& name, Int offset, Int length) const {
    constexpr Int kStep = 1 << 20;
    Handles& state = *handles_;
    const zip_stat_t stat = state.require(name);
    offset = std::clamp<Int>(offset, 0, static_cast<Int>(stat.size));
    const Int end = offset + std::clamp<Int>(length, 0, static_cast<Int>(stat.size) - offset);
    if (!state.entry || state.entryIndex != stat.index || state.position > offset) {
        state.entry.reset(zip_fopen_index(state.zips.back().get(), stat.index, 0));
        state.entryIndex = stat.index;
        state.position = 0;
        if (!state.entry)
            throw Error(fmt::format("{} cannot be unpacked: {}", name, zip_strerror(state.zips.back().get())));
    }
    if (stat.comp_method == ZIP_CM_STORE && offset != state.position &&
        zip_fseek(state.entry.get(), offset, SEEK_SET) == 0)
        state.position = offset;
    // In steps, so that memory follows the bytes that are there and not the size that the directory claims.
    std::string bytes;
    while (state.position < end) {
        const bool skipping = state.position < offset;
        const Int wanted = std::min(kStep, (skipping ? offset : end) - state.position);
        const std::size_t kept = bytes.size();
        bytes.resize(kept + static_cast<std::size_t>(wanted));
        const zip_int64_t got = zip_fread(state.entry.get(), bytes.data() + kept, static_cast<zip_uint64_t>(wanted));
        if (got < 0) {
            const ZipEntry broken = std::move(state.entry);
            throw Error(fmt::format("{} in the archive is damaged: {}", name, zip_file_strerror(broken.get())));
        }
        bytes.resize(kept + (skipping ? 0 : static_cast<std::size_t>(got)));
        state.position += got;
        if (got == 0) break;
    }
    return bytes;
}

bool isZip(std::string_view head) {
    return head.starts_with("PK\x03\x04");
}

} // namespace shapescope
