set(CMAKE_UNITY_BUILD ${SHAPESCOPE_LINT})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

add_library(shapescope_test_support STATIC support/archives.cpp support/fuzz_targets.cpp support/onnx_file.cpp
            support/scenes.cpp)
target_include_directories(shapescope_test_support SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(shapescope_test_support PUBLIC shapescope_core Qt6::Core PRIVATE ZLIB::ZLIB)
add_dependencies(shapescope_test_support shapescope-hdf5)
target_compile_definitions(shapescope_test_support PUBLIC SHAPESCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(SHAPESCOPE_BENCHMARKS)
    find_package(benchmark REQUIRED)
    add_executable(shapescope_bench bench/bench.cpp)
    target_link_libraries(shapescope_bench PRIVATE shapescope_ui shapescope_test_support benchmark::benchmark)
endif()
if(SHAPESCOPE_FUZZ OR SHAPESCOPE_LINT)
    add_executable(shapescope_fuzz fuzz/fuzz.cpp)
    target_link_libraries(shapescope_fuzz PRIVATE shapescope_test_support)
    target_link_options(shapescope_fuzz PRIVATE -fsanitize=fuzzer)
endif()
if(SHAPESCOPE_LINT)
    foreach(example print_shapes fix_sizes)
        add_executable(${example} ../examples/${example}/main.cpp)
        target_include_directories(${example} PRIVATE ../core/api)
    endforeach()
endif()

if(NOT SHAPESCOPE_TESTS)
    return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

# One program for some folders; each NAME_test.cpp in them is a ctest test called NAME.
function(shapescope_test_program program)
    list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_executable(${program} support/main.cpp ${sources})
    set_target_properties(${program} PROPERTIES AUTOMOC "${SHAPESCOPE_MOC}")
    target_link_libraries(${program} PRIVATE shapescope_test_support Qt6::Test nlohmann_json::nlohmann_json)
    target_precompile_headers(${program} PRIVATE <QTest> <filesystem> <map> <ranges> <set> <variant> <nlohmann/json.hpp>)
    # Test code is run once, so compiling it quickly matters more than running it quickly.
    target_compile_options(${program} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
    if(SHAPESCOPE_LINT)
        target_include_directories(${program} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/../tests/${program}_autogen/include)
    endif()
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        string(REGEX REPLACE "_test$" "" name ${name})
        add_test(NAME ${name} COMMAND ${program} ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${program})
    endforeach()
endfunction()

shapescope_test_program(core_tests core)
target_link_libraries(core_tests PRIVATE rapidcheck)

shapescope_test_program(ui_tests ui app)
target_link_libraries(ui_tests PRIVATE shapescope_ui)
target_compile_definitions(ui_tests PRIVATE SHAPESCOPE_PROGRAM="$<TARGET_FILE:shapescope>")
add_dependencies(ui_tests shapescope)

# It takes only Job of the widgets' library.
shapescope_test_program(job_tests jobs)
target_sources(job_tests PRIVATE ../ui/state/job.cpp ../ui/state/job.h)

# The formats are collected again with one more folder, and the linker takes that list in place of the library's.
shapescope_test_program(toy_tests toy)
target_sources(toy_tests PRIVATE toy/dialect.cpp toy/format.cpp ../packaging/template.cpp)
shapescope_collect_formats(toy_tests ${SHAPESCOPE_FORMAT_FOLDERS} ${CMAKE_CURRENT_SOURCE_DIR}/toy)

add_test(NAME package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
         -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
         -P ${CMAKE_CURRENT_SOURCE_DIR}/package/run.cmake)
# Debian's own, which is the one that has its python3-jsonschema and python3-selenium.
find_program(SHAPESCOPE_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME schema COMMAND ${SHAPESCOPE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/package/schema_test.py
         $<TARGET_FILE:shapescope> ${PROJECT_SOURCE_DIR})
add_test(NAME page COMMAND ${SHAPESCOPE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page/page_test.py
         $<TARGET_FILE:shapescope>)
add_test(NAME style COMMAND ${SHAPESCOPE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/lint/style_test.py)

set(SHAPESCOPE_CORPUS_ROOT ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "A folder with corpus/ and tools/conformance")
target_compile_definitions(core_tests PRIVATE SHAPESCOPE_CORPUS="${SHAPESCOPE_CORPUS_ROOT}/corpus")

# Scores a set of the corpus with one of its tools. Without the corpus, ctest lists the test as skipped.
function(shapescope_corpus_test tool cases)
    add_test(NAME ${tool}/${cases} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/corpus/score ${SHAPESCOPE_CORPUS_ROOT} ${tool}
             $<TARGET_FILE:shapescope> ${cases} ${ARGN})
    set_tests_properties(${tool}/${cases} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(cases onnx onnx-public onnx-ops.tar.xz pt2 torchscript safetensors executorch paddle tflite gguf graphnet
        graphnet.tar.xz printed tensorflow keras stablehlo coreml openvino ncnn)
    shapescope_corpus_test(conformance ${cases} --min-exact 100)
endforeach()
shapescope_corpus_test(conformance onnx-hard --min-exact 99)
shapescope_corpus_test(conformance regressions --sizes-only --min-exact 93)
foreach(cases faults onnx onnx-public pt2 regressions tensorflow keras stablehlo coreml openvino ncnn)
    shapescope_corpus_test(verdicts ${cases})
endforeach()
# The tool prints a line for each miss or false alarm. The only one allowed is the runtime's limit in docs/shapes.md.
shapescope_corpus_test(verdicts onnx-hard)
set_tests_properties(verdicts/onnx-hard PROPERTIES PASS_REGULAR_EXPRESSION
    "^genai_decoder_onnx: not so: failures predicted: [^\n]*GroupQueryAttention[^\n]*\nno false alarm: [^\n]*\n$")

set(SHAPESCOPE_FRAMEWORKS ${PROJECT_BINARY_DIR}/frameworks CACHE PATH "A Python environment like that of .ci/run")

# Runs a Python script in that environment. Without the script or one of the modules, ctest lists the test as skipped.
function(shapescope_framework_test name modules script)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/corpus/with_frameworks ${SHAPESCOPE_FRAMEWORKS} ${modules}
             ${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

shapescope_framework_test(differential numpy,onnx,onnxruntime ${SHAPESCOPE_CORPUS_ROOT}/tools/differential
                          $<TARGET_FILE:shapescope> --seeds 0..199)
# The scorer fails on ort-fused-gpt2-past by itself, at an output without a name, before it starts the program.
file(GLOB public_cases LIST_DIRECTORIES true ${SHAPESCOPE_CORPUS_ROOT}/corpus/onnx-public/*)
list(FILTER public_cases EXCLUDE REGEX "/ort-fused-gpt2-past$")
shapescope_framework_test(rewrites/onnx-public numpy,onnx,onnxruntime ${SHAPESCOPE_CORPUS_ROOT}/tools/rewrites
                          $<TARGET_FILE:shapescope> ${public_cases})
foreach(cases onnx freeing)
    shapescope_framework_test(rewrites/${cases} numpy,onnx,onnxruntime ${SHAPESCOPE_CORPUS_ROOT}/tools/rewrites
                              $<TARGET_FILE:shapescope> ${SHAPESCOPE_CORPUS_ROOT}/corpus/${cases})
endforeach()
shapescope_framework_test(python numpy,onnx,onnxruntime,torch ${PROJECT_SOURCE_DIR}/python/tests/package_test.py
                          $<TARGET_FILE:shapescope>)
