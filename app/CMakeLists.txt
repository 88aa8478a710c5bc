shapescope_sources(sources)
add_executable(shapescope ${sources})
target_link_libraries(shapescope PRIVATE shapescope_ui CLI11::CLI11)
