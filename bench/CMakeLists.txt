pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# The tool carries the sources of the collectors and the examples, for `lull new`.
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/collectors/*/*.[ch]
     ${PROJECT_SOURCE_DIR}/docs/examples/*/collector.c ${PROJECT_SOURCE_DIR}/docs/examples/*/*.h
     ${PROJECT_SOURCE_DIR}/docs/examples/*/policy.c ${PROJECT_SOURCE_DIR}/docs/examples/*/test.c)
file(RELATIVE_PATH to_package /${CMAKE_INSTALL_BINDIR} /${package_folder})
add_custom_command(OUTPUT templates.c DEPENDS embed_templates.cmake ${templates} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-Dtemplates=${templates}" -Dto_package=${to_package}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_templates.cmake)

file(GLOB sources CONFIGURE_DEPENDS tool/*.c)
set_property(SOURCE ${sources} PROPERTY COMPILE_DEFINITIONS LULL_EMBEDDER_ONLY)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
file(GLOB check CONFIGURE_DEPENDS check/*.c check/default/*.c)
file(GLOB numa CONFIGURE_DEPENDS numa/*.c)
add_library(lull_tool STATIC ${sources} ${check} ${numa} templates.c)
target_include_directories(lull_tool PUBLIC .)
target_link_libraries(lull_tool PUBLIC lull_workloads PkgConfig::JANSSON m)

include(program/program.cmake)
include(sweep/sweep.cmake)
include(report/report.cmake)

add_executable(lull tool/main.c)
target_link_libraries(lull PRIVATE lull_tool)
file(RELATIVE_PATH to_library /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
set_target_properties(lull PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                      INSTALL_RPATH $ORIGIN/${to_library})
install(TARGETS lull)
include(manual/manual.cmake)

install(DIRECTORY micro/include/ TYPE INCLUDE)
if(LULL_BENCH)
  include(micro/micro.cmake)
endif()
