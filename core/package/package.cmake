# Installing, and the CMake and pkg-config packages. The build tree is a CMake package too.
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(installed_sources ${CMAKE_INSTALL_DATADIR}/lull)

set_target_properties(lull_shared PROPERTIES EXPORT_NAME lull)
set_target_properties(lull_static PROPERTIES EXPORT_NAME static)
set_target_properties(lull_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS lull_shared lull_static lull_headers EXPORT lull)
install(DIRECTORY core/include/ barriers/include/ workloads/include/ TYPE INCLUDE)
# They are compiled again for an inlined barrier, or for another object model.
install(DIRECTORY core barriers collectors workloads DESTINATION ${installed_sources}
        FILES_MATCHING PATTERN *.c PATTERN *.h PATTERN include EXCLUDE PATTERN ocaml EXCLUDE
        PATTERN package EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)

# A plug-in is rebuilt for each release, but a host's source works with any later one.
write_basic_package_version_file(lull-config-version.cmake COMPATIBILITY SameMajorVersion)

set(sources "[=====[${PROJECT_SOURCE_DIR}]=====]")
configure_file(${here}/lull-config.cmake.in lull-config.cmake @ONLY)
configure_file(${here}/lull-models.cmake lull-models.cmake COPYONLY)
configure_file(${here}/lull-modules.cmake lull-modules.cmake COPYONLY)
export(EXPORT lull NAMESPACE lull:: FILE ${PROJECT_BINARY_DIR}/lull-targets.cmake)

file(RELATIVE_PATH to_sources /${package_folder} /${installed_sources})
set(sources "\"\${CMAKE_CURRENT_LIST_DIR}/${to_sources}\"")
configure_file(${here}/lull-config.cmake.in installed/lull-config.cmake @ONLY)
install(EXPORT lull NAMESPACE lull:: FILE lull-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/installed/lull-config.cmake ${here}/lull-models.cmake
              ${here}/lull-modules.cmake ${PROJECT_BINARY_DIR}/lull-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH to_include /${CMAKE_INSTALL_LIBDIR} /${CMAKE_INSTALL_INCLUDEDIR})
configure_file(${here}/lull.pc.in installed/lull.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/installed/lull.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set_property(GLOBAL PROPERTY LULL_SOURCES ${PROJECT_SOURCE_DIR})
include(${here}/lull-modules.cmake)
