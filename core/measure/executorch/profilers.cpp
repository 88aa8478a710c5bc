#include <event_dump_generated.h>
#include <algorithm>

#include "core/io/bytes.h"
#include "core/io/flat_buffer.h"
#include "core/measure/profile.h"

// A block of an ETDump is a run, or the loading of a program. Each instruction has an OPERATOR_CALL or a DELEGATE_CALL,
// and whatever else has its number lies inside that. Ticks are nanoseconds, unless a port of the runtime says
// otherwise.

namespace shapescope::executorch {
namespace {

constexpr std::string_view kDumpMagic = "ED00";
constexpr std::string_view kKernelEvent = "native_call_";

bool isDump(std::string_view head) {
    return head.size() >= 12 && head.substr(8, 4) == kDumpMagic;
}

/// It starts with its size, and may be padded.
const dump::Dump& verifiedDump(std::string_view bytes) {
    const std::size_t size = std::size_t{ByteReader(bytes, "the ETDump").read<std::uint32_t>()} + 4;
    const auto* start = static_cast<const std::uint8_t*>(static_cast<const void*>(bytes.data()));
    if (size > bytes.size() || size >= FLATBUFFERS_MAX_BUFFER_SIZE) throw Error("the ETDump is cut short");
    flatbuffers::Verifier verifier(start, size, 16, static_cast<flatbuffers::uoffset_t>(size / 4 + 16));
    if (!verifier.VerifySizePrefixedBuffer<dump::Dump>(nullptr))
        throw Error("the ETDump fails FlatBuffers verification");
    return *flatbuffers::GetSizePrefixedRoot<dump::Dump>(start);
}

struct TimedInstruction {
    RunMean ticks;
    bool isDelegate = false;
    std::string kernel; ///< "add.out", if the runtime was built to say
};

using TimedInstructions = std::map<Int, TimedInstruction>;

/// Returns whether the block is a run.
bool addBlock(const dump::Block& block, Int run, TimedInstructions& instructions) {
    bool isRun = false;
    for (const dump::Entry* entry : flat::items(block.entries())) {
        const dump::Span* span = entry->span();
        if (!span || span->instruction() < 0) continue;
        const std::string name = flat::text(span->name());
        if (name.starts_with(kKernelEvent)) instructions[span->instruction()].kernel = name.substr(kKernelEvent.size());
        if (name != "OPERATOR_CALL" && name != "DELEGATE_CALL") continue;
        TimedInstruction& timed = instructions[span->instruction()];
        timed.isDelegate = name == "DELEGATE_CALL";
        timed.ticks.add(run, span->end() > span->start() ? static_cast<double>(span->end() - span->start()) : 0);
        isRun = true;
    }
    return isRun;
}

std::vector<Kernel> kernelsIn(const Document& document, const Graph& method, const TimedInstructions& instructions,
                              Int runs) {
    std::vector<Kernel> kernels;
    for (const auto& [number, timed] : instructions) {
        Kernel& kernel = kernels.emplace_back(Kernel{fmt::format("instruction {}", number), timed.kernel});
        kernel.microseconds = timed.ticks.over(runs) / 1000;
        if (number >= std::ssize(method.nodes)) continue;
        const NodeId id = method.nodes[static_cast<std::size_t>(number)];
        const Node& node = document.model().nodes[id];
        const bool isKernel =
            node.domain->empty() && node.op.find(timed.kernel.substr(0, timed.kernel.find('.'))) != std::string::npos;
        if (timed.isDelegate ? *node.domain != "delegate" : !isKernel) continue;
        kernel.origin = Kernel::Origin::Node;
        kernel.nodes = {id};
        kernel.provider = timed.isDelegate ? node.op : "kernel library";
    }
    return kernels;
}

/// The file does not name its method, so it is the one that fits best.
Profile readDump(std::string_view bytes, const Document& document, const Progress& progress) {
    TimedInstructions instructions;
    Int runs = 0;
    for (const dump::Block* block : flat::items(verifiedDump(bytes).blocks())) {
        progress.throwIfCancelled();
        runs += addBlock(*block, runs, instructions) ? 1 : 0;
    }
    Profile profile{.runs = RunMean::countedOf(runs)};
    const auto fitting = [](const std::vector<Kernel>& kernels) {
        return std::ranges::count(kernels, Kernel::Origin::Node, &Kernel::origin);
    };
    for (const Graph& graph : document.model().graphs) {
        if (!graph.isEntry()) continue;
        std::vector<Kernel> kernels = kernelsIn(document, graph, instructions, runs);
        if (profile.kernels.empty() || fitting(kernels) > fitting(profile.kernels))
            profile.kernels = std::move(kernels);
    }
    return profile;
}

} // namespace

std::vector<Profiler> profilers() {
    return {{"ExecuTorch", "executorch", isDump, readDump}};
}

} // namespace shapescope::executorch
