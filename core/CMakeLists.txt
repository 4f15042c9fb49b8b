# The embedder's headers. The access API is part of them, but core itself cannot see it.
add_library(lull_headers INTERFACE)
target_include_directories(lull_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/barriers/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/workloads/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bench/micro/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "vectors\\.c$") # Weak vectors are for hosted models.
# The library's objects take barriers, as a host's do, so it alone sees the access API.
file(GLOB library CONFIGURE_DEPENDS library/*.c)
set_property(SOURCE ${library} PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/barriers/include)
add_library(lull_core OBJECT ${sources})
target_include_directories(lull_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS} ${PFM_INCLUDE_DIR})
target_include_directories(lull_core PRIVATE include .)
target_link_libraries(lull_core PRIVATE PkgConfig::URCU PkgConfig::JEMALLOC PkgConfig::HWLOC)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(lull_core PRIVATE -mpopcnt)
endif()
