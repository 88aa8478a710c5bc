shapescope_sources(sources)
add_library(shapescope_core STATIC ${sources})
target_include_directories(shapescope_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(shapescope_core INTERFACE $<INSTALL_INTERFACE:cxx_std_17>)
target_include_directories(shapescope_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(shapescope_core PUBLIC fmt::fmt
                      PRIVATE Qt6::Core $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::libzip ZLIB::ZLIB)
if(SHAPESCOPE_FUZZ)
    target_compile_options(shapescope_core PRIVATE -O1 -fsanitize=fuzzer-no-link)
    # Tracing layout's comparisons would take half of each run, and guides the fuzzer nowhere.
    file(GLOB layout_sources layout/*.cpp)
    set_source_files_properties(${layout_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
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
set_source_files_properties(formats/tflite/options.cpp PROPERTIES COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)

target_precompile_headers(shapescope_core PRIVATE
    <algorithm> <array> <cmath> <deque> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges> <span>
    <stop_token> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
