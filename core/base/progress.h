#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <stop_token>
#include <string_view>

namespace shapescope {

/// Unwinds work whose result nobody wants any more.
class Cancelled : public std::exception {};

/// How long work reports to its caller and learns that it should stop. The default does neither.
struct Progress {
    std::stop_token stop;
    std::function<void(std::string_view stage, double fraction)> callback;

    void throwIfCancelled() const {
        if (stop.stop_requested()) throw Cancelled();
    }

    void report(std::string_view stage, std::size_t done, std::size_t total) const {
        throwIfCancelled();
        if (callback) callback(stage, total == 0 ? 0.0 : static_cast<double>(done) / static_cast<double>(total));
    }
};

} // namespace shapescope
