if(SHAPESCOPE_FUZZ)
    # Tracing layout's comparisons would take half of each run, and guides the fuzzer nowhere.
    set(layout_options -fno-sanitize-coverage=trace-cmp)
endif()

add_library(shapescope_core STATIC)
shapescope_add_sources(shapescope_core base io symbolic model)
shapescope_add_sources(shapescope_core formats)
shapescope_add_sources(shapescope_core infer EXCEPT infer/rules/)
shapescope_add_sources(shapescope_core infer/rules)
shapescope_add_sources(shapescope_core analysis weights findings)
shapescope_add_sources(shapescope_core document api)
shapescope_add_sources(shapescope_core compare library)
shapescope_add_sources(shapescope_core layout OPTIONS ${layout_options})
target_include_directories(shapescope_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(shapescope_core INTERFACE $<INSTALL_INTERFACE:cxx_std_17>)
target_include_directories(shapescope_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(shapescope_core PUBLIC fmt::fmt
                      PRIVATE Qt6::Core $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::libzip ZLIB::ZLIB)
if(SHAPESCOPE_FUZZ)
    target_compile_options(shapescope_core PRIVATE -O1 -fsanitize=fuzzer-no-link)
endif()

# Our own FlatBuffers schemas. They are compiled when configuring, so that the linter finds the headers too.
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.fbs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})
execute_process(COMMAND ${FLATC} --cpp --scoped-enums --reflect-names -o ${CMAKE_CURRENT_BINARY_DIR}/fresh ${schemas}
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB headers RELATIVE ${CMAKE_CURRENT_BINARY_DIR}/fresh ${CMAKE_CURRENT_BINARY_DIR}/fresh/*.h)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/schemas)
foreach(header ${headers})
    file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/fresh/${header} ${CMAKE_CURRENT_BINARY_DIR}/schemas/${header} ONLY_IF_DIFFERENT)
endforeach()
target_include_directories(shapescope_core SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/schemas)
# Only parsing numbers from text needs FlatBuffers' compiled library, and nothing here does that.
target_compile_definitions(shapescope_core PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)

target_precompile_headers(shapescope_core PRIVATE
    <algorithm> <array> <cmath> <deque> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges> <span>
    <stop_token> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
