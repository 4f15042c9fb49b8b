cmake_minimum_required(VERSION 3.25)

file(STRINGS core/include/lull/base.h version_line REGEX "define LULL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(lull VERSION ${version} LANGUAGES C
        DESCRIPTION "A framework for research on concurrent, low-pause garbage collectors")

option(LULL_TOOL "Build the lull tool and its workloads" ${PROJECT_IS_TOP_LEVEL})
option(LULL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LULL_BENCH "Build lull-bench, which needs Google Benchmark and the Boehm collector" OFF)
option(LULL_FUZZ "Build the fuzz targets for libFuzzer" OFF)
option(LULL_WERROR "Treat warnings as errors" OFF)
set(LULL_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lull)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LULL_WERROR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-g -fno-plt -fno-semantic-interposition
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  -Wno-missing-field-initializers)
if(LULL_SANITIZE)
  add_compile_options(-fsanitize=${LULL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LULL_SANITIZE})
endif()
if(LULL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(URCU REQUIRED IMPORTED_TARGET liburcu-bp)
pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(XXHASH REQUIRED libxxhash) # Only its header is used.
find_path(PFM_INCLUDE_DIR perfmon/pfmlib.h REQUIRED) # libpfm itself is loaded on demand.

include(core/package/lull-models.cmake)
add_subdirectory(core)
add_subdirectory(barriers)
add_subdirectory(collectors)

foreach(linkage shared static)
  string(TOUPPER ${linkage} type)
  add_library(lull_${linkage} ${type} $<TARGET_OBJECTS:lull_core> $<TARGET_OBJECTS:lull_barriers>
                                      $<TARGET_OBJECTS:lull_collectors>)
  set_target_properties(lull_${linkage} PROPERTIES OUTPUT_NAME lull)
  # libc comes before jemalloc, so that a host that links statically keeps its own malloc.
  # A C++ compiler would move a plain -lc to the end.
  target_link_libraries(lull_${linkage} PUBLIC lull_headers
    PRIVATE pthread m ${CMAKE_DL_LIBS} -Wl,-lc ${URCU_LINK_LIBRARIES} ${JEMALLOC_LINK_LIBRARIES}
            ${HWLOC_LINK_LIBRARIES})
endforeach()
set_target_properties(lull_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(lull_shared PRIVATE LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/package/exports.map)
add_library(lull::lull ALIAS lull_shared)
add_library(lull::static ALIAS lull_static)
add_library(lull::headers ALIAS lull_headers)

include(core/package/package.cmake)

if(LULL_TOOL)
  add_subdirectory(workloads)
  add_subdirectory(bench)
endif()
if(LULL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(core/package/debian.cmake)
endif()
