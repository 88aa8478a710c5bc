#include "core/formats/keras/listing.h"

#include <fmt/format.h>
#include <QDeadlineTimer>
#include <QProcess>
#include <QStandardPaths>

#include "core/io/bytes.h"
#include "core/io/json_file.h"
#include "core/platform/platform.h"

namespace shapescope::keras {
namespace {

constexpr const char* kLister = "shapescope-hdf5";

std::string outputOfLister(const QStringList& arguments, std::string_view input, const Progress& progress) {
    constexpr std::chrono::seconds kLongestWait{20};
    constexpr int kMillisecondsToCancel = 50;
    const QString beside = QString::fromStdString((platform::ownProgram().parent_path() / kLister).string());
    const QString program = QStandardPaths::findExecutable(beside);
    QProcess process;
    process.start(program.isEmpty() ? kLister : program, arguments);
    if (!process.waitForStarted())
        throw Error(fmt::format("reading HDF5 needs {}, beside this program or on the PATH", kLister));
    process.write(input.data(), std::ssize(input));
    process.closeWriteChannel();
    const QDeadlineTimer deadline(kLongestWait);
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(kMillisecondsToCancel)) {
        if (!deadline.hasExpired() && !progress.stop.stop_requested()) continue;
        process.kill();
        process.waitForFinished();
        progress.throwIfCancelled();
        throw Error("its HDF5 is damaged or too large: listing it takes more than 20 seconds");
    }
    std::string output = process.readAllStandardOutput().toStdString();
    if (process.exitStatus() != QProcess::NormalExit)
        throw Error("its HDF5 is so damaged that the library fails on it");
    if (process.exitCode() != 0) throw Error("this Keras model, or other HDF5 file, cannot be read: " + output);
    return output;
}

QStringList argumentsFor(const InputFile& file, std::size_t offset, Int length) {
    return {QString::fromStdString(std::filesystem::absolute(file.path()).string()), QString::number(offset),
            QString::number(length)};
}

/// `start` is where the HDF5 file starts.
Listing listingFrom(std::string_view output, const DataPlace& start) {
    const Json all = parseJson(output);
    Listing listing{{},
                    std::string(textField(all, "model_config")),
                    std::string(textField(all, "keras_version")),
                    std::string(textField(all, "backend"))};
    for (const Json& dataset : listField(all, "datasets")) {
        StoredTensor tensor{findDType(textField(dataset, "dtype"))};
        for (const Json& size : listField(dataset, "shape")) tensor.dims.push_back(asInt(size, "a size").value_or(0));
        if (const MaybeInt offset = asInt(field(dataset, "offset"), "an offset")) {
            DataPlace place = start;
            place.offset = checkedAdd(start.offset, offset).value_or(kMaxInt);
            tensor.place = std::make_shared<const DataPlace>(std::move(place));
        }
        listing.datasets.emplace(textField(dataset, "path"), std::move(tensor));
    }
    return listing;
}

/// Of an entry that is not compressed.
std::optional<std::size_t> startOfStored(std::string_view zip, std::string_view entry) {
    constexpr std::size_t kHeaderBytes = 30;
    constexpr std::size_t kMethodAt = 8;
    for (std::size_t at = kHeaderBytes; (at = zip.find(entry, at)) != std::string_view::npos; ++at) {
        const std::string_view header = zip.substr(at - kHeaderBytes, kHeaderBytes);
        ByteReader lengths(header.substr(kHeaderBytes - 4), "its zip");
        if (!isZip(header) || lengths.read<std::uint16_t>() != entry.size()) continue;
        if (header[kMethodAt] != 0) break;
        return at + entry.size() + lengths.read<std::uint16_t>();
    }
    return std::nullopt;
}

} // namespace

Listing listingOf(const InputFile& file, const Progress& progress) {
    return listingFrom(outputOfLister(argumentsFor(file, 0, std::ssize(file.bytes())), {}, progress), {file.path()});
}

Listing listingOf(const InputFile& zip, const Archive& archive, const std::string& entry, const Progress& progress) {
    const std::optional<std::size_t> start = startOfStored(zip.bytes(), entry);
    if (!start) return listingFrom(outputOfLister({}, archive.read(entry), progress), {zip.path(), {entry}});
    const QStringList arguments = argumentsFor(zip, *start, archive.size(entry).value_or(0));
    return listingFrom(outputOfLister(arguments, {}, progress), {zip.path(), {}, static_cast<Int>(*start)});
}

} // namespace shapescope::keras
