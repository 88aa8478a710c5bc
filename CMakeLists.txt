cmake_minimum_required(VERSION 3.25)
project(Shapescope VERSION 0.1.0 LANGUAGES CXX)

option(SHAPESCOPE_TESTS "Build the tests" ON)
option(SHAPESCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(SHAPESCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(SHAPESCOPE_LINT "Configure only for clang-tidy: joined sources, no precompiled headers" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(SHAPESCOPE_LINT)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
    set(CMAKE_UNITY_BUILD ON)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)
else()
    set(SHAPESCOPE_MOC ON)
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # -O3 takes longer to compile and runs no faster here.
    string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
                        $<$<BOOL:${SHAPESCOPE_WERROR}>:-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT SHAPESCOPE_LINT)
    # g++ 12 raises these inside std::string, std::optional and std::vector on correct code.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -fno-semantic-interposition)
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Svg)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# Every source file under the current folder.
function(shapescope_sources variable)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
if(SHAPESCOPE_TESTS OR SHAPESCOPE_BENCHMARKS)
    enable_testing()
    add_subdirectory(tests)
endif()
