# Apart from the program, so that compiling it does not wait for the files that the program's package needs.
add_library(shapescope_commands OBJECT)
shapescope_add_sources(shapescope_commands . OPTIONS ${SHAPESCOPE_COLD})
target_link_libraries(shapescope_commands PUBLIC shapescope_ui PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

# A fifth of the time that a large model takes to open goes into the system's allocator. Sanitisers bring their own.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    find_package(mimalloc REQUIRED)
    target_link_libraries(shapescope_commands PUBLIC mimalloc)
    target_compile_definitions(shapescope_commands PRIVATE SHAPESCOPE_MIMALLOC)
endif()

add_executable(shapescope)
target_link_libraries(shapescope PRIVATE shapescope_commands)

set(fonts ../share/shapescope/fonts)
if(APPLE)
    set(fonts ../Resources/fonts)
    set_target_properties(shapescope PROPERTIES MACOSX_BUNDLE ON
                          MACOSX_BUNDLE_INFO_PLIST ${PROJECT_SOURCE_DIR}/packaging/Info.plist.in)
    add_custom_command(TARGET shapescope POST_BUILD VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:shapescope-hdf5> $<TARGET_FILE_DIR:shapescope>)
elseif(MSVC)
    target_sources(shapescope PRIVATE ../packaging/shapescope.manifest)
elseif(WIN32)
    target_sources(shapescope PRIVATE ../packaging/shapescope.rc)
endif()
target_compile_definitions(shapescope_commands PRIVATE SHAPESCOPE_FONTS="${fonts}")
