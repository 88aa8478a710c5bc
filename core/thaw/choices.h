#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/ids.h"

namespace shapescope::thaw {

/// Which reading to take, by the key of a fork. One that is not named takes its first.
using Picks = std::map<std::string, std::size_t>;

/// A place where the graph can be read in several ways. Like places share a key, so that like layers are read alike.
struct Fork {
    std::string key;
    NodeId node;
    std::vector<std::string> readings; ///< in words
    /// Whether it would be a guess to take one reading while another works too.
    bool needsProof = false;
};

/// The forks that one pass has met.
class Choices {
public:
    explicit Choices(Picks picks) : picks_(std::move(picks)) {}

    std::size_t choose(Fork fork) {
        if (fork.readings.size() == 1) return 0;
        const auto picked = picks_.find(fork.key);
        const std::size_t reading = picked == picks_.end() ? 0 : std::min(picked->second, fork.readings.size() - 1);
        std::erase_if(met_, [&](const Fork& each) { return each.key == fork.key; });
        met_.push_back(std::move(fork));
        return reading;
    }

    const Picks& picks() const { return picks_; }
    /// The one that was met last comes last.
    const std::vector<Fork>& met() const { return met_; }

private:
    Picks picks_;
    std::vector<Fork> met_;
};

} // namespace shapescope::thaw
