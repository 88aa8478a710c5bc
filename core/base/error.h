#pragma once

#include <stdexcept>
#include <string>

namespace shapescope {

/// Anything fatal: a file that cannot be read or written, or a request that makes no sense.
/// The message is the cause alone; whoever catches it knows the file and names it.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& cause) : std::runtime_error(cause) {}
};

} // namespace shapescope
