# lull_add_model(TARGET MODEL)
#
# Builds the static library TARGET: lull and its collectors, compiled for another object model.
# MODEL is the path of the model's header, or the name of one in <lull/models/>.

function(lull_model_definition result model)
  if(model MATCHES "\\.h$")
    cmake_path(ABSOLUTE_PATH model)
  else()
    set(model lull/models/${model}.h)
  endif()
  set(${result} "LULL_MODEL_HEADER=\"${model}\"" PARENT_SCOPE)
endfunction()

# Each folder NAME under `folder` is a collector, written just as a plug-in is.
function(lull_add_built_in_collectors target folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*/*.c")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH name)
    cmake_path(GET name FILENAME name)
    list(APPEND names ${name})
    set_property(SOURCE "${source}" PROPERTY COMPILE_DEFINITIONS LULL_COLLECTOR_SYMBOL=lull_${name})
  endforeach()
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE ".+" "X(\\0)" OUTPUT_VARIABLE entries)
  list(JOIN entries " " entries)
  file(CONFIGURE OUTPUT generated/built_in.h CONTENT "#define EACH_BUILT_IN(X) ${entries}\n")
  target_sources(${target} PRIVATE ${sources} "${folder}/built_in.c" "${folder}/environment.c")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

function(lull_add_model target model)
  get_property(root GLOBAL PROPERTY LULL_SOURCES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${root}/core/*.c" "${root}/barriers/*.c")
  # Types, and what is built on them, belong to the default model.
  list(FILTER sources EXCLUDE REGEX
       "/core/(objects/(types|hash)\\.c|(leaks|library)/[^/]*|tracing/references/typed_[^/]*)$")
  add_library(${target} STATIC ${sources})
  lull_add_built_in_collectors(${target} "${root}/collectors")

  find_package(PkgConfig REQUIRED)
  pkg_check_modules(LULL_NEEDS REQUIRED liburcu-bp jemalloc hwloc)
  pkg_check_modules(LULL_XXHASH REQUIRED libxxhash)
  lull_model_definition(definition "${model}")
  target_compile_definitions(${target} PUBLIC "${definition}" PRIVATE _GNU_SOURCE)
  target_include_directories(${target} PRIVATE "${root}/core")
  target_include_directories(${target} SYSTEM PRIVATE ${LULL_NEEDS_INCLUDE_DIRS}
                                                      ${LULL_XXHASH_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -g -fno-plt -fno-semantic-interposition $<$<CONFIG:>:-O3>)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${target} PRIVATE -mpopcnt)
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # libc comes before jemalloc, so that the host keeps its own malloc.
  target_link_libraries(${target} PUBLIC lull::headers
                        PRIVATE pthread m ${CMAKE_DL_LIBS} -Wl,-lc ${LULL_NEEDS_LINK_LIBRARIES})
endfunction()
