shapescope_sources(sources)
add_library(shapescope_core STATIC ${sources})
target_include_directories(shapescope_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(shapescope_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(shapescope_core PUBLIC fmt::fmt PRIVATE Qt6::Core nlohmann_json::nlohmann_json PkgConfig::libzip)
target_precompile_headers(shapescope_core PRIVATE
    <algorithm> <array> <cmath> <deque> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges> <span>
    <stop_token> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
