# Apart from the program, so that compiling it does not wait for the files that the program's package needs.
add_library(shapescope_commands OBJECT)
shapescope_add_sources(shapescope_commands . OPTIONS ${SHAPESCOPE_COLD})
target_link_libraries(shapescope_commands PUBLIC shapescope_ui PRIVATE CLI11::CLI11)

add_executable(shapescope)
target_link_libraries(shapescope PRIVATE shapescope_commands)
