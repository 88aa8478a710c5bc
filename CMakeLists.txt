cmake_minimum_required(VERSION 3.25)
file(READ core/base/version.h version_header)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_header}")
project(Shapescope VERSION ${version} LANGUAGES CXX)

option(SHAPESCOPE_TESTS "Build the tests" ON)
option(SHAPESCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(SHAPESCOPE_FUZZ "Build the fuzzer, which needs Clang" OFF)
option(SHAPESCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(SHAPESCOPE_LINT "Configure only for clang-tidy: joined sources, no precompiled headers" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # moc need not wait for core to be linked
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(MINGW)
    enable_language(RC)
elseif(MSVC)
    add_compile_options(/utf-8 /bigobj /permissive-)
    add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS)
endif()

if(SHAPESCOPE_LINT)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
    set(SHAPESCOPE_BATCH_BYTES 1000000)
else()
    set(SHAPESCOPE_MOC ON)
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # -O3 takes longer to compile and runs no faster here.
    string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
    # Code whose speed does not matter compiles in little over half the time when it is optimised for size. Without the
    # macro, g++ 12 lets it share the precompiled headers of the rest. g++ 15 does not, which costs more than it saves.
    if(CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
       AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        set(SHAPESCOPE_COLD -Os -U__OPTIMIZE_SIZE__)
    endif()
    # Looking for warnings slows the optimiser, so a build that is only for use leaves them to lint.
    if(SHAPESCOPE_WERROR OR NOT CMAKE_BUILD_TYPE STREQUAL "Release")
        add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual
                            -Wimplicit-fallthrough $<$<BOOL:${SHAPESCOPE_WERROR}>:-Werror>)
    endif()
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
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)
find_library(HDF5_HL_LIBRARY hdf5_hl HINTS ${hdf5_LIBRARY_DIRS} REQUIRED)
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

include(cmake/Formats.cmake)
include(cmake/Sources.cmake)

add_subdirectory(core)
add_subdirectory(app) # before ui, whose small batches then fill the end of a parallel build
add_subdirectory(ui)
add_subdirectory(packaging)
if(SHAPESCOPE_TESTS OR SHAPESCOPE_BENCHMARKS)
    enable_testing()
    add_subdirectory(tests)
endif()
