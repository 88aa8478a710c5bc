#include "core/thaw/thaw.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/thaw/pass.h"

// Tracing turns sizes into constants. To turn them back, infer the graph node by node with the symbols in its inputs,
// and keep one thing true: at the traced sizes, every tensor has the shape that it had.
//
// A view gets the target that its operand's axes call for (views.cpp). When any other node demands something that
// would freeze a symbol again, the causes of the stale size lead back to a constant (conflicts.cpp). That is a number
// in an argument, which gets the symbol; or a tensor that follows a rule, which is made anew (patterns.cpp); or a
// weight, which ends the matter. The walk then goes on from the node that changed. Constants that would go wrong
// without any demand are looked for where they are used (silent_constants.cpp), and a batch is watched all the way, so
// that its samples never meet (samples.cpp).
//
// Some constants have several readings. A pass takes the likeliest of each. If it fails, other passes change the
// readings that came just before the failure, and the pass that got furthest is built on. For a batch, any pass that
// reaches the end is right. For other symbols nothing proves that, so the remaining readings are tried too, and if one
// of them also reaches the end, the answer is a refusal.

namespace shapescope::thaw {
namespace {

constexpr std::size_t kNodesCopiedPerStep = 8;

class Search {
public:
    Search(const Model& model, const Trace& trace, std::size_t steps, const Progress& progress)
        : model_(model), trace_(trace), progress_(progress), steps_(steps) {}

    /// Null if no pass reaches the end. The fork called `fixed` keeps its reading.
    std::unique_ptr<Pass> run(const Picks& start, const std::string& fixed, std::size_t mostPasses) {
        std::multimap<std::size_t, Picks, std::greater<>> waiting{{0, start}};
        std::set<Picks> seen{start};
        std::size_t furthest = 0;
        for (std::size_t passes = 0; passes < mostPasses && !waiting.empty(); ++passes) {
            auto pass = std::make_unique<Pass>(model_, trace_, std::move(waiting.begin()->second), progress_);
            waiting.erase(waiting.begin());
            steps_ -= std::min(steps_, model_.nodes.size() / kNodesCopiedPerStep);
            const std::optional<Refusal> refusal = pass->run(steps_);
            if (!refusal) return pass;
            if (passes == 0 || pass->reach() > furthest || refusal->isOutOfSteps) refusal_ = *refusal;
            furthest = std::max(furthest, pass->reach());
            if (steps_ == 0) break;
            for (Picks& picks : neighboursOf(pass->choices(), fixed)) {
                if (seen.insert(picks).second) waiting.emplace(pass->reach(), std::move(picks));
            }
        }
        return nullptr;
    }

    /// Of the pass that got furthest in the last run.
    const Refusal& refusal() const { return refusal_; }
    bool isExhausted() const { return steps_ == 0; }

private:
    static std::vector<Picks> neighboursOf(const Choices& choices, const std::string& fixed) {
        constexpr std::size_t kRecentForks = 6;
        std::vector<Picks> neighbours;
        for (const Fork& fork : choices.met() | std::views::reverse | std::views::take(kRecentForks)) {
            for (std::size_t reading = 0; reading < fork.readings.size() && fork.key != fixed; ++reading) {
                Picks& picks = neighbours.emplace_back(choices.picks());
                picks[fork.key] = reading;
                if (reading == 0) picks.erase(fork.key);
            }
        }
        return neighbours;
    }

    const Model& model_;
    const Trace& trace_;
    const Progress& progress_;
    std::size_t steps_;
    Refusal refusal_;
};

std::optional<Refusal> findRival(Search& search, const Choices& choices) {
    constexpr std::size_t kPassesPerRival = 12;
    for (const Fork& fork : choices.met()) {
        const auto picked = choices.picks().find(fork.key);
        const std::size_t taken = picked == choices.picks().end() ? 0 : picked->second;
        for (std::size_t reading = 0; fork.needsProof && reading < fork.readings.size(); ++reading) {
            if (reading == taken) continue;
            Picks picks = choices.picks();
            picks[fork.key] = reading;
            const std::unique_ptr<Pass> rival = search.run(picks, fork.key, kPassesPerRival);
            const bool meetsFork = rival && std::ranges::count(rival->choices().met(), fork.key, &Fork::key) > 0;
            if (!meetsFork && !search.isExhausted()) continue;
            return Refusal{fork.node,
                           fmt::format("its constants may stand for {} or for {}, and nothing decides which",
                                       fork.readings[taken], fork.readings[reading]),
                           !meetsFork};
        }
    }
    return std::nullopt;
}

} // namespace

std::variant<Repairs, Refusal> repairsFor(const Model& model, const Inference& inference, const Request& request,
                                          const Progress& progress) {
    constexpr std::size_t kMostPasses = 200;
    try {
        const Trace trace(model, inference, request);
        if (!trace.freesAny()) return Repairs();
        Search search(model, trace, request.mostSteps, progress);
        const std::unique_ptr<Pass> pass = search.run({}, "", kMostPasses);
        if (!pass) return search.refusal();
        if (std::optional<Refusal> doubt = findRival(search, pass->choices())) return *doubt;
        return pass->takeRepairs();
    } catch (const Refusal& refusal) {
        return refusal;
    }
}

} // namespace shapescope::thaw
