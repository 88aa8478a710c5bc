include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The files that list formats get them from the descriptors.
add_executable(fill_template)
shapescope_add_sources(fill_template . OPTIONS ${SHAPESCOPE_COLD})
target_link_libraries(fill_template PRIVATE shapescope_core)
foreach(name shapescope.desktop shapescope.xml shapescope.1)
    add_custom_command(OUTPUT ${name} COMMAND fill_template ${CMAKE_CURRENT_SOURCE_DIR}/${name}.in ${name}
                       DEPENDS fill_template ${name}.in VERBATIM)
    list(APPEND filled ${name})
endforeach()
add_custom_target(desktop_files DEPENDS ${filled})
add_dependencies(shapescope desktop_files shapescope-hdf5)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Program)
install(TARGETS shapescope shapescope-hdf5 BUNDLE DESTINATION .)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shapescope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shapescope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES ../resources/icon.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps RENAME shapescope.svg)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shapescope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY ../resources/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/shapescope)
install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shapescope)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shapescope)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Shapescope)
set_target_properties(shapescope_core PROPERTIES EXPORT_NAME core)
install(TARGETS shapescope_core EXPORT ShapescopeTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../core/api/shapescope.h TYPE INCLUDE)
install(EXPORT ShapescopeTargets NAMESPACE Shapescope:: DESTINATION ${package_folder})
write_basic_package_version_file(ShapescopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ShapescopeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/ShapescopeConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME shapescope)
set(CPACK_PACKAGE_CONTACT "The Shapescope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "viewer for the graphs and tensor shapes of machine-learning models")
set(CPACK_PACKAGE_DESCRIPTION "Shows the dtype and the shape of every tensor of an exported model,
with dynamic dimensions as expressions.
It also checks, compares and catalogues models from the command line.")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Program;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads these while it runs, so no scan of the program finds them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-inter, fonts-jetbrains-mono")
include(CPack)
