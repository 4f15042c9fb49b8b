file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/workloads/ocaml/")
add_library(lull_workloads INTERFACE)
foreach(shape general unhooked)
  add_library(lull_${shape}_workloads STATIC ${sources})
  target_compile_definitions(lull_${shape}_workloads PRIVATE LULL_EMBEDDER_ONLY
                             LULL_WORKLOAD_SET=${shape})
  target_include_directories(lull_${shape}_workloads PRIVATE .)
  target_link_libraries(lull_${shape}_workloads PUBLIC lull::lull Threads::Threads m)
  target_link_libraries(lull_workloads INTERFACE lull_${shape}_workloads)
endforeach()
target_compile_definitions(lull_unhooked_workloads PRIVATE LULL_UNHOOKED)

add_subdirectory(ocaml)
