if(SHAPESCOPE_FUZZ)
    # Tracing layout's comparisons would take half of each run, and guides the fuzzer nowhere.
    set(layout_options -fno-sanitize-coverage=trace-cmp)
endif()

add_library(shapescope_core STATIC)
shapescope_add_sources(shapescope_core base symbolic model io)
if(WIN32)
    shapescope_add_sources(shapescope_core platform/windows)
else()
    shapescope_add_sources(shapescope_core platform/posix)
endif()
shapescope_add_sources(shapescope_core formats EXCEPT /lister/ OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core infer EXCEPT /rules/)
shapescope_add_sources(shapescope_core infer/rules OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core analysis weights)
shapescope_add_sources(shapescope_core findings document api library compare language fit target OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core edit OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core measure EXCEPT /runtime_trace OPTIONS ${SHAPESCOPE_COLD})
target_sources(shapescope_core PRIVATE measure/onnx/runtime_trace.cpp) # alone, since only this one has to be fast
shapescope_add_sources(shapescope_core thaw OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core layout OPTIONS ${layout_options})
shapescope_collect_formats(shapescope_core ${SHAPESCOPE_FORMAT_FOLDERS})

file(GLOB target_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/targets/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${target_files})
set(targets "")
foreach(path ${target_files})
    cmake_path(GET path STEM name)
    file(READ ${path} text)
    string(APPEND targets "        {\"${name}\", R\"target(${text})target\"},\n")
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/targets.cpp.in targets.cpp @ONLY)
target_sources(shapescope_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/targets.cpp)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/other-formats.txt)
file(READ ${PROJECT_SOURCE_DIR}/resources/other-formats.txt other_formats)
configure_file(${PROJECT_SOURCE_DIR}/cmake/other_formats.cpp.in other_formats.cpp @ONLY)
target_sources(shapescope_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/other_formats.cpp)

file(GLOB_RECURSE everything CONFIGURE_DEPENDS *.cpp *.h *.fbs)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${everything} ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=build_id.cpp
                           -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake VERBATIM)
target_sources(shapescope_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

target_include_directories(shapescope_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(shapescope_core INTERFACE $<INSTALL_INTERFACE:cxx_std_17>)
target_include_directories(shapescope_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${CSV_INCLUDE_DIR})
target_link_libraries(shapescope_core PUBLIC fmt::fmt
                      PRIVATE Qt6::Core $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::libzip ZLIB::ZLIB
                              ${CSV_LIBRARY} pugixml::pugixml)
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
target_compile_definitions(shapescope_core PRIVATE QT_NO_KEYWORDS)

target_precompile_headers(shapescope_core PRIVATE precompiled.h)

# HDF5 runs in a process of its own; the head of this source says why.
add_executable(shapescope-hdf5 formats/keras/lister/main.cpp)
target_compile_options(shapescope-hdf5 PRIVATE ${SHAPESCOPE_COLD})
target_link_libraries(shapescope-hdf5 PRIVATE PkgConfig::hdf5 ${HDF5_HL_LIBRARY} Qt6::Core nlohmann_json::nlohmann_json)
