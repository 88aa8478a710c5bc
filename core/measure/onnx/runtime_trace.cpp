#include "core/measure/onnx/runtime_trace.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/builder.h"

// The file is an array of events, each written when it ends. So the kernels of a body come just before the node that
// holds it, and "model_run" closes a run.

namespace shapescope::onnx {
namespace {

constexpr std::string_view kKernelSuffix = "_kernel_time";
constexpr std::size_t kMostKernels = 2'000'000;

/// Shapes end to end, so that reading an event allocates nothing.
struct FlatShapes {
    std::vector<Int> dims;
    std::vector<std::size_t> starts;

    void clear() {
        dims.clear();
        starts.clear();
    }
    std::vector<std::vector<Int>> unpacked() const {
        std::vector<std::vector<Int>> shapes;
        for (std::size_t i = 0; i < starts.size(); ++i) {
            const std::size_t end = i + 1 < starts.size() ? starts[i + 1] : dims.size();
            const std::span<const Int> own = std::span(dims).subspan(starts[i], end - starts[i]);
            shapes.emplace_back(own.begin(), own.end());
        }
        return shapes;
    }
};

struct TraceEvent {
    std::string name;
    std::string op;
    std::string provider;
    std::string nodeIndex;
    double start = 0;
    double duration = 0;
    std::array<FlatShapes, 2> shapes; ///< of the inputs, and of the outputs
};

class RunAdder {
public:
    void add(const TraceEvent& event) {
        if (event.name == "model_run") return endRun();
        if (!event.name.ends_with(kKernelSuffix)) return;
        const std::size_t index = indexOf(event);
        Sums& sums = sums_[index];
        if (!std::exchange(sums.hasRun, true)) {
            running_.push_back(index);
            sums.presentShapes = event.shapes;
        }
        sums.present += std::max(event.duration - takeBodies(event), 0.0);
        ended_.emplace_back(event.start, event.duration);
    }

    RuntimeTrace finish(bool isCutShort) {
        trace_.isCutShort = isCutShort || (trace_.runs > 0 && !running_.empty());
        if (trace_.runs == 0) endRun();
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            trace_.kernels[i].kernel.microseconds = sums_[i].time.over(trace_.runs);
            trace_.kernels[i].inputs = sums_[i].lastShapes[0].unpacked();
            trace_.kernels[i].outputs = sums_[i].lastShapes[1].unpacked();
        }
        return std::move(trace_);
    }

    Int runs() const { return trace_.runs; }

private:
    struct Sums {
        RunMean time;
        double present = 0;
        bool hasRun = false; ///< in the present run
        std::array<FlatShapes, 2> presentShapes;
        std::array<FlatShapes, 2> lastShapes;
    };

    std::size_t indexOf(const TraceEvent& event) {
        key_.assign(event.name).append("\n").append(event.nodeIndex).append(event.op);
        const auto [entry, isNew] = indices_.try_emplace(key_, sums_.size());
        if (!isNew) return entry->second;
        if (sums_.size() == kMostKernels) throw Error("a profile may have at most 2,000,000 different kernels");
        const std::string name = event.name.substr(0, event.name.size() - kKernelSuffix.size());
        trace_.kernels.push_back({{name, event.op, event.provider}, parseInt(event.nodeIndex).value_or(-1)});
        sums_.emplace_back();
        return entry->second;
    }

    double takeBodies(const TraceEvent& event) {
        if (!hasWord("If Loop Scan BeamSearch GreedySearch Sampling WhisperBeamSearch", event.op)) return 0;
        double inside = 0;
        for (; !ended_.empty() && ended_.back().first >= event.start; ended_.pop_back()) inside += ended_.back().second;
        return inside;
    }

    void endRun() {
        for (const std::size_t index : running_) {
            Sums& sums = sums_[index];
            sums.time.add(trace_.runs, std::exchange(sums.present, 0));
            sums.hasRun = false;
            std::swap(sums.presentShapes, sums.lastShapes);
        }
        running_.clear();
        ended_.clear();
        trace_.runs += 1;
    }

    RuntimeTrace trace_;
    std::vector<Sums> sums_;
    std::unordered_map<std::string, std::size_t> indices_;
    std::string key_;
    std::vector<std::size_t> running_;
    std::vector<std::pair<double, double>>
        ended_; ///< the start and duration of each kernel of this run that no node holds yet
};

/// Depth 2 is an event, 3 its arguments, 4 a list of shapes, 5 one of those with its dtype, and 6 its sizes.
class EventReader : public nlohmann::json_sax<nlohmann::json> {
public:
    EventReader(RunAdder& runs, const Progress& progress) : runs_(runs), progress_(progress) {}

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return number(value); }

    bool string(string_t& value) override {
        if (text_ && depth_ <= 3) *text_ = value;
        return true;
    }

    bool key(string_t& name) override {
        using namespace std::string_view_literals;
        if (depth_ > 3) return true;
        text_ = nullptr;
        amount_ = nullptr;
        shapes_ = nullptr;
        if (depth_ == 2 && name == "name"sv) text_ = &event_.name;
        if (depth_ == 2 && name == "ts"sv) amount_ = &event_.start;
        if (depth_ == 2 && name == "dur"sv) amount_ = &event_.duration;
        if (depth_ == 3 && name == "op_name"sv) text_ = &event_.op;
        if (depth_ == 3 && name == "provider"sv) text_ = &event_.provider;
        if (depth_ == 3 && name == "node_index"sv) text_ = &event_.nodeIndex;
        if (depth_ == 3 && name == "input_type_shape"sv) shapes_ = &event_.shapes.front();
        if (depth_ == 3 && name == "output_type_shape"sv) shapes_ = &event_.shapes.back();
        return true;
    }

    bool start_object(std::size_t /*size*/) override { return enter(); }
    bool start_array(std::size_t /*size*/) override {
        if (depth_ == 5 && shapes_) shapes_->starts.push_back(shapes_->dims.size());
        return enter();
    }
    bool end_array() override {
        depth_ -= 1;
        return true;
    }
    bool end_object() override {
        if (--depth_ != 1) return true;
        progress_.throwIfCancelled();
        runs_.add(event_);
        for (std::string* text : {&event_.name, &event_.op, &event_.provider, &event_.nodeIndex}) text->clear();
        for (FlatShapes& shapes : event_.shapes) shapes.clear();
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override {
        failedAt_ = position;
        return false;
    }

    std::size_t failedAt() const { return failedAt_; }

private:
    bool enter() {
        constexpr int kDeepest = 32;
        if (++depth_ > kDeepest) throw Error("the profile is nested too deeply");
        return true;
    }

    bool number(double value) {
        constexpr double kLargestSize = 1e15;
        if (amount_ && depth_ == 2) *amount_ = value;
        if (!shapes_ || depth_ != 6 || shapes_->starts.empty()) return true;
        shapes_->dims.push_back(static_cast<Int>(std::clamp(value, -1.0, kLargestSize)));
        ModelBuilder::checkRank(shapes_->dims.size() - shapes_->starts.back());
        return true;
    }

    RunAdder& runs_;
    const Progress& progress_;
    TraceEvent event_;
    int depth_ = 0;
    std::size_t failedAt_ = 0;
    std::string* text_ = nullptr; ///< these three take the value of the last key
    double* amount_ = nullptr;
    FlatShapes* shapes_ = nullptr;
};

} // namespace

RuntimeTrace readRuntimeTrace(std::string_view bytes, const Progress& progress) {
    RunAdder runs;
    EventReader reader(runs, progress);
    const bool isWhole = nlohmann::json::sax_parse(bytes.data(), bytes.data() + bytes.size(), &reader);
    if (!isWhole && runs.runs() == 0) {
        throw Error("the profile is damaged or cut short at byte " +
                    withThousands(static_cast<Int>(reader.failedAt())) + ", before its first run ends");
    }
    return runs.finish(!isWhole);
}

} // namespace shapescope::onnx
