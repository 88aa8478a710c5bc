// libFuzzer's entry points. --reader=NAME picks the target, and --seeds=DIR writes its seeds there first.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <span>

#include "tests/support/fuzz_targets.h"

namespace {

std::unique_ptr<shapescope::test::FuzzTarget> target;

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** values) {
    const auto flag = [&](std::string_view name) {
        for (const std::string_view argument : std::span(*values, static_cast<std::size_t>(*count))) {
            if (argument.starts_with(name)) return std::string(argument.substr(name.size()));
        }
        return std::string();
    };
    if (flag("--reader=").empty()) {
        fmt::print("{}\n", fmt::join(shapescope::test::FuzzTarget::names(), "\n"));
        std::exit(0);
    }
    target = std::make_unique<shapescope::test::FuzzTarget>(flag("--reader="));
    int number = 0;
    for (const std::string& seed : flag("--seeds=").empty() ? std::vector<std::string>() : target->seeds())
        std::ofstream(fmt::format("{}/seed-{}", flag("--seeds="), number++), std::ios::binary) << seed;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    target->run({bytes, size});
    return 0;
}
