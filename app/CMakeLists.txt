add_executable(shapescope)
shapescope_add_sources(shapescope . OPTIONS ${SHAPESCOPE_COLD})
target_link_libraries(shapescope PRIVATE shapescope_ui CLI11::CLI11)
