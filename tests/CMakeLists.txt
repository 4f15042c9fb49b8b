pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

if(LULL_SANITIZE)
  set(sanitized 1)
else()
  set(sanitized 0)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC lull_tool lull::lull PkgConfig::CMOCKA Threads::Threads m)
target_compile_definitions(test_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
                                               SANITIZED=${sanitized})

# Each FOLDER/NAME.c is a cmocka program, and the test FOLDER.NAME with the label FOLDER.
foreach(folder unit collectors system)
  # The sanitizers replace the same calls as the system's tests do.
  if(LULL_SANITIZE AND folder STREQUAL "system")
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${folder}.${name} ${source})
    target_link_libraries(${folder}.${name} PRIVATE test_support)
    add_test(NAME ${folder}.${name} COMMAND ${folder}.${name})
    set_tests_properties(${folder}.${name} PROPERTIES LABELS ${folder} TIMEOUT 600)
  endforeach()
endforeach()
set_property(TEST collectors.textbook APPEND PROPERTY LABELS unsanitized)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_property(TARGET unit.numa collectors.fork APPEND PROPERTY COMPILE_DEFINITIONS EMULATED)
endif()
target_link_libraries(collectors.fork PRIVATE PkgConfig::URCU)
# Before a fork, jemalloc holds more locks than ThreadSanitizer's deadlock detector has room for.
set_property(TEST collectors.fork PROPERTY ENVIRONMENT_MODIFICATION
             "TSAN_OPTIONS=string_append: detect_deadlocks=0")

include(fuzz/fuzz.cmake)

# The embedding guide's example, against each library and as C++.
enable_language(CXX)
configure_file(examples/embedding.c embedding.cpp COPYONLY)
function(add_example name source library)
  add_executable(examples.${name} ${source})
  target_link_libraries(examples.${name} PRIVATE ${library})
  add_test(NAME examples.${name} COMMAND examples.${name})
  set_tests_properties(examples.${name} PROPERTIES LABELS unsanitized ${ARGN})
endfunction()
set(right_sum PASS_REGULAR_EXPRESSION "^sum 9999500500\n$")
add_example(shared examples/embedding.c lull::lull ${right_sum})
add_example(static examples/embedding.c lull::static ${right_sum})
add_example(cxx ${CMAKE_CURRENT_BINARY_DIR}/embedding.cpp lull::lull ${right_sum})
add_example(own_malloc_shared examples/own_malloc.c lull::lull)
add_example(own_malloc_static examples/own_malloc.c lull::static)

# The examples in the docs, for the compiler's warnings and the sanitizers.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
foreach(name starter generational baker)
  lull_add_collector(${name} ${examples}/${name}/collector.c MODELS ocaml hosted/tagged.h)
endforeach()
lull_add_collector(concurrent ${examples}/concurrent/collector.c MODELS ocaml hosted/tagged.h
                   INLINE_BARRIER ${examples}/concurrent/barrier.h)
add_dependencies(test_support starter.module generational.module baker.module concurrent.module)
set_source_files_properties(support/everywhere.c PROPERTIES COMPILE_DEFINITIONS
                            PLUG_IN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
lull_add_workload(queue ${examples}/workload/queue.c)
foreach(kind pacer trigger young-sizing region-choice)
  lull_add_policy(${kind} ${examples}/${kind}/policy.c)
  lull_add_policy_test(${kind} ${examples}/${kind}/test.c ${examples}/${kind}/policy.c)
endforeach()

foreach(name cms g1 onthefly shenandoah zgc immix lxr starter generational concurrent baker)
  set(collector ${name})
  if(TARGET ${name}.module)
    set(collector $<TARGET_FILE:${name}.module>)
  endif()
  if(LULL_SANITIZE)
    set(rounds 4)
  else()
    set(rounds 30)
  endif()
  add_test(NAME check.${name} COMMAND lull check ${collector} --seed=1 --rounds=${rounds})
endforeach()

# In this round a marking ends between two reads of one reference.
add_test(NAME check.closing COMMAND lull check onthefly --seed=3925436483 --rounds=1
                                    --mode=scheduled --ops=10821 --threads=4 --nursery=0)

# In this one a cycle that breaks chains begins just before a request for a full collection.
add_test(NAME check.stand_in COMMAND lull check cms --seed=2979098257 --rounds=1 --mode=scheduled
                                     --ops=4748 --threads=4 --without=0x204290)

foreach(name epsilon refcount marksweep semispace markcompact incremental serial parnew parallel)
  if(LULL_SANITIZE)
    set(rounds 1)
  else()
    set(rounds 6)
  endif()
  add_test(NAME check.${name} COMMAND lull check ${name} --seed=1 --rounds=${rounds})
endforeach()

include(hosted/hosted.cmake)
include(layers/layers.cmake)

# Each of these rounds ends by destroying a heap whose cycle may be in a pause that needs every node.
add_test(NAME check.destroyed_on_nodes
         COMMAND lull check g1 --seed=1 --rounds=40 --ops=300 --mode=free --stress-cycles
                 "--topology=pack:2 numa:1 pu:2" --numa=local)

# Placement as a kernel with several nodes tells it.
add_executable(numa.placement numa/placement.c)
target_link_libraries(numa.placement PRIVATE lull::lull Threads::Threads)
add_test(NAME numa.guest COMMAND Python3::Interpreter -B -m unittest guest
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/numa)
set_tests_properties(numa.guest PROPERTIES LABELS unsanitized TIMEOUT 900 ENVIRONMENT
  "LULL=$<TARGET_FILE:lull>;PLACEMENT=$<TARGET_FILE:numa.placement>;PYTHONPATH=../tool")

# A host for the tests of measuring programs.
foreach(linkage shared static)
  add_executable(host.${linkage} tool/programs/host.c)
  target_link_libraries(host.${linkage} PRIVATE lull_${linkage})
endforeach()

# Each tool/test_NAME.py drives the command line. Only `stress` is worth a sanitizer's time.
file(GLOB scripts CONFIGURE_DEPENDS tool/test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM stem)
  string(REPLACE "test_" "tool." name ${stem})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${stem}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tool)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "LULL=$<TARGET_FILE:lull>;CC=${CMAKE_C_COMPILER}")
  if(NOT name STREQUAL "tool.stress")
    set_tests_properties(${name} PROPERTIES LABELS unsanitized)
  endif()
endforeach()

# The longest start first.
set_tests_properties(collectors.out_of_memory tool.checksums tool.kit tool.stress PROPERTIES COST 99)

if(TARGET lull_ocaml_package)
  add_subdirectory(ocaml)
endif()
