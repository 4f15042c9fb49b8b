# lull_add_collector(NAME SOURCE... [MODELS MODEL...] [INLINE_BARRIER HEADER])
# lull_add_workload(NAME SOURCE...)
# lull_add_policy(NAME SOURCE...)
#
# Each builds NAME.so, as the target NAME.module. With INLINE_BARRIER, the module also carries the
# built-in workloads with the hooks that HEADER names inlined; NAME must be the descriptor's name.
# A workload is also built as NAME.unhooked.so and NAME.coloured.so, which run wherever the built-in
# ones have those shapes.
# Each MODEL, as lull_add_model takes it, adds NAME.MODEL.so, which a host with that model loads in
# place of NAME.so.

function(lull_compile_as_built_in target library)
  target_link_libraries(${target} PRIVATE ${library} m)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Optimised unless a build type says otherwise, since a module is there to be measured.
  target_compile_options(${target} PRIVATE -g -fno-plt $<$<CONFIG:>:-O3>)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endfunction()

function(lull_add_module name)
  add_library(${name}.module MODULE ${ARGN})
  lull_compile_as_built_in(${name}.module lull::lull)
  set_target_properties(${name}.module PROPERTIES OUTPUT_NAME ${name} PREFIX "")
endfunction()

# One module serves every object model, since a policy sees no object.
function(lull_add_policy name)
  lull_add_module(${name} ${ARGN})
endfunction()

# The test NAME.test, from a policy's sources and a `main` that uses <lull/simulation.h>.
function(lull_add_policy_test name)
  add_executable(${name}.test ${ARGN})
  lull_compile_as_built_in(${name}.test lull::lull)
  add_test(NAME ${name}.test COMMAND ${name}.test)
endfunction()

function(lull_add_workload name)
  lull_add_module(${name} ${ARGN})
  foreach(shape unhooked coloured)
    set(twin ${name}.${shape}.module)
    lull_add_module(${name}.${shape} ${ARGN})
    # What the user gives the module afterwards goes for its other shapes too.
    foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
      set_property(TARGET ${twin} APPEND PROPERTY ${property}
                   "$<TARGET_PROPERTY:${name}.module,${property}>")
    endforeach()
    target_link_libraries(${twin} PRIVATE "$<TARGET_PROPERTY:${name}.module,LINK_LIBRARIES>")
    string(TOUPPER LULL_${shape} definition)
    target_compile_definitions(${twin} PRIVATE ${definition})
    add_dependencies(${name}.module ${twin})
  endforeach()
endfunction()

# It links no lull: the host's executable exports its own.
function(lull_add_hosted_collector name model)
  cmake_path(GET model STEM model_name)
  set(target ${name}.${model_name}.module)
  add_library(${target} MODULE ${ARGN})
  lull_compile_as_built_in(${target} lull::headers)
  lull_model_definition(definition "${model}")
  target_compile_definitions(${target} PRIVATE "${definition}")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}.${model_name} PREFIX "")
  add_dependencies(${name}.module ${target})
endfunction()

function(lull_add_collector name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" INLINE_BARRIER MODELS)
  lull_add_module(${name} ${given_UNPARSED_ARGUMENTS})
  foreach(model IN LISTS given_MODELS)
    lull_add_hosted_collector(${name} "${model}" ${given_UNPARSED_ARGUMENTS})
  endforeach()
  if(NOT given_INLINE_BARRIER)
    return()
  endif()
  get_property(root GLOBAL PROPERTY LULL_SOURCES)
  set(folder "${root}/workloads")
  file(GLOB_RECURSE workloads "${folder}/*.c")
  list(FILTER workloads EXCLUDE REGEX "/workloads/ocaml/")
  cmake_path(ABSOLUTE_PATH given_INLINE_BARRIER)
  add_library(${name}.workloads OBJECT ${workloads})
  lull_compile_as_built_in(${name}.workloads lull::lull)
  target_include_directories(${name}.workloads PRIVATE "${folder}")
  target_compile_definitions(${name}.workloads PRIVATE LULL_WORKLOAD_SET=inlined
    LULL_INLINE_BARRIER="${given_INLINE_BARRIER}" LULL_INLINED_COLLECTOR="${name}")
  target_link_libraries(${name}.module PRIVATE ${name}.workloads)
endfunction()
