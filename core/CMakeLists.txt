if(SHAPESCOPE_FUZZ)
    # Tracing layout's comparisons would take half of each run, and guides the fuzzer nowhere.
    set(layout_options -fno-sanitize-coverage=trace-cmp)
endif()

add_library(shapescope_core STATIC)
shapescope_add_sources(shapescope_core base symbolic model io)
shapescope_add_sources(shapescope_core formats OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core infer EXCEPT /rules/)
shapescope_add_sources(shapescope_core infer/rules OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core analysis weights)
shapescope_add_sources(shapescope_core findings document api library compare OPTIONS ${SHAPESCOPE_COLD})
shapescope_add_sources(shapescope_core layout OPTIONS ${layout_options})
shapescope_collect_formats(shapescope_core ${SHAPESCOPE_FORMAT_FOLDERS})

file(GLOB_RECURSE everything CONFIGURE_DEPENDS *.cpp *.h *.fbs)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${everything} ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=build_id.cpp
                           -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake VERBATIM)
target_sources(shapescope_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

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
target_compile_definitions(shapescope_core PRIVATE QT_NO_KEYWORDS)

target_precompile_headers(shapescope_core PRIVATE precompiled.h)
