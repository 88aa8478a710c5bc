#include "core/measure/measurements.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/formats/wrapped.h"
#include "core/io/input_file.h"
#include "core/io/unpacked.h"
#include "core/measure/divergence.h"
#include "core/measure/seen_shapes.h"
#include "core/measure/timings.h"
#include "core/measure/user_table.h"

namespace shapescope {
namespace {

constexpr Int kTellingHead = 16'384;

std::optional<Profiler> profilerFor(std::string_view head) {
    for (const Profiler& profiler : collectedProfilers()) {
        if (profiler.recognise(head)) return profiler;
    }
    return std::nullopt;
}

/// Tables are text, in which only UTF-16 has zeros.
bool holdsTensors(std::string_view head) {
    return !head.starts_with("\xff\xfe") && !head.starts_with("\xfe\xff") &&
           head.substr(0, 64).find('\0') != std::string_view::npos;
}

bool mayBeRecording(std::string_view extension) {
    return std::ranges::any_of(allFormats(),
                               [&](const Format& format) { return hasWord(format.recordingExtensions, extension); });
}

std::string suffixAfter(std::size_t earlier) {
    return earlier == 0 ? "" : fmt::format(" {}", earlier + 1);
}

class Measurer {
public:
    Measurer(const Document& document, BodyTimes bodies, const Progress& progress)
        : document_(document), bodies_(bodies), progress_(progress) {}

    void add(const std::filesystem::path& path) {
        std::optional<Unwrapped> unpacked;
        if (isGzip(readPart(path, 0, kTellingHead))) unpacked.emplace(path, progress_);
        const InputFile file(unpacked ? unpacked->file() : path);
        const std::string_view head = file.bytes().substr(0, kTellingHead);
        if (const std::optional<Profiler> profiler = profilerFor(head)) {
            addTimes(*profiler, file.bytes());
        } else if (holdsTensors(head)) {
            addRecording(path);
        } else {
            addUserTable(document_.model(), file.bytes(), all_);
        }
        file.throwIfCut();
        all_.files.push_back(path);
    }

    Measurements finish() {
        if (times_.size() == 2) lead(timeDifference(times_[0], times_[1]));
        if (all_.recordings.empty()) return std::move(all_);
        const Model& model = document_.model();
        const Recording& run = *all_.recordings.back();
        const bool compares = all_.recordings.size() > 1;
        const Divergence found = compares
                                     ? divergenceOf(model, run, *all_.recordings.front(), std::identity(), progress_)
                                     : firstNotFinite(model, run);
        if (compares) lead(errorMetric(model, found.errors));
        if (!found.verdict.empty()) all_.summaries.push_back(found.verdict);
        all_.firstAmiss = found.first;
        return std::move(all_);
    }

private:
    void lead(MetricPtr metric) {
        all_.leading = all_.metrics.size();
        all_.metrics.push_back(std::move(metric));
    }

    void addTimes(const Profiler& profiler, std::string_view bytes) {
        if (document_.model().format != profiler.format)
            throw Error(
                fmt::format("it is a profile of another model: {} does not run a file of this format", profiler.title));
        progress_.report("Reading the profile", 0, 1);
        const Profile profile = profiler.read(bytes, document_, progress_);
        times_.push_back(addProfile(document_, profiler, profile, bodies_, suffixAfter(times_.size()), all_));
    }

    void addRecording(const std::filesystem::path& path) {
        const Model& model = document_.model();
        const auto recording =
            std::make_shared<const Recording>(recordingOf(model, readUnwrapped(path, progress_), progress_));
        std::vector<SeenShape> shapes;
        for (const ValueId value : valuesInOrder(model)) {
            const Recording::Tensor* tensor = recording->of(value);
            if (tensor && model.graphs[model.values[value].graph].isEntry())
                shapes.push_back({value, tensor->stored->dims});
        }
        const SymbolValues sizes = sizesBehind(document_, shapes);
        all_.sizes.insert(sizes.begin(), sizes.end());
        if (std::optional<Finding> finding = contradictionIn(document_, shapes, sizes))
            all_.findings.push_back(std::move(*finding));
        all_.metrics.push_back(magnitudeMetric(model, *recording, suffixAfter(all_.recordings.size())));
        for (const std::string& name : recording->strangers) all_.leftovers.push_back({name, "tensor"});
        const Int strangers = std::ssize(recording->strangers);
        all_.summaries.push_back(
            fmt::format("{} recorded{}.", counted(std::ssize(recording->tensors), "tensor"),
                        strangers == 0 ? "" : fmt::format(", and {} that the model lacks", strangers)));
        all_.recordings.push_back(recording);
    }

    const Document& document_;
    BodyTimes bodies_;
    const Progress& progress_;
    Measurements all_;
    std::vector<NodeAmounts> times_; ///< of each profile
};

} // namespace

Measurements measure(const Document& document, const std::vector<std::filesystem::path>& files, BodyTimes bodies,
                     const Progress& progress) {
    Measurer measurer(document, bodies, progress);
    for (const std::filesystem::path& file : files) {
        try {
            measurer.add(file);
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}", file.string(), error.what()));
        }
    }
    return measurer.finish();
}

Findings withMeasured(Findings found, const Measurements& measurements) {
    found.insert(found.end(), measurements.findings.begin(), measurements.findings.end());
    std::ranges::stable_sort(found, std::greater(), &Finding::severity);
    return found;
}

bool looksLikeMeasurements(const Model& model, const std::filesystem::path& file) {
    const std::string head = readPart(file, 0, kTellingHead);
    const std::string extension = asciiLower((isGzip(head) ? file.stem() : file).extension().string());
    if (head.empty() || model.holdsOnlyWeights()) return false;
    if (profilerFor(head)) return true;
    if (hasWord(".csv .tsv .json .jsonl", extension)) return modelOf(file).empty();
    if (!holdsTensors(head) || !mayBeRecording(extension) || isGzip(head)) return false;
    try {
        return recordsRunOf(model, readModel(file));
    } catch (const Error&) {
        return false; // opening it says why
    }
}

} // namespace shapescope
