pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.70)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)
# Only its headers: lull report --export loads the library.
pkg_check_modules(CAIRO REQUIRED cairo-pdf)

include(generators/embedded.cmake)

# The tool is a host like any other, and sees nothing of the kit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS tool/*.c)
set_property(SOURCE ${sources} PROPERTY COMPILE_DEFINITIONS LULL_EMBEDDER_ONLY)
list(FILTER sources EXCLUDE REGEX "/tool/main\\.c$")
add_library(lull_tool STATIC ${sources} ${embedded})
target_include_directories(lull_tool PUBLIC .)
target_include_directories(lull_tool SYSTEM PRIVATE ${CAIRO_INCLUDE_DIRS})
target_link_libraries(lull_tool
  PUBLIC lull_workloads PkgConfig::JANSSON PkgConfig::GLIB PkgConfig::GSL Threads::Threads m
  PRIVATE PkgConfig::HWLOC ${CMAKE_DL_LIBS})

# The checker sees the kit. Of the tool it takes only the command line, and the ways to fail.
file(GLOB_RECURSE check CONFIGURE_DEPENDS check/*.c)
add_library(lull_check STATIC ${check})
target_link_libraries(lull_check PUBLIC lull_tool)

add_executable(lull tool/main.c)
target_link_libraries(lull PRIVATE lull_check lull_tool)
file(RELATIVE_PATH to_library /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
set_target_properties(lull PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                      INSTALL_RPATH $ORIGIN/${to_library})
install(TARGETS lull)
include(tool/manual/manual.cmake)

install(DIRECTORY micro/include/ TYPE INCLUDE)
if(LULL_BENCH)
  include(micro/micro.cmake)
endif()
