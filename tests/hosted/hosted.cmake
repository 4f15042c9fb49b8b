# `lull check` on a second object model. The executable exports all of lull, for plug-ins.
lull_add_model(lull_tagged hosted/tagged.h)
set(bench ${PROJECT_SOURCE_DIR}/bench)
file(GLOB sources CONFIGURE_DEPENDS hosted/*.c ${bench}/check/*.c)
add_executable(check-tagged ${sources} ${bench}/tool/crash.c ${bench}/tool/exit.c
                            ${bench}/tool/text.c
                            ${bench}/tool/arguments/arguments.c ${bench}/tool/arguments/policies.c)
target_include_directories(check-tagged PRIVATE ${bench})
pkg_check_modules(HOSTED_GLIB REQUIRED IMPORTED_TARGET glib-2.0)
target_link_libraries(check-tagged PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,lull_tagged>
                                           PkgConfig::HOSTED_GLIB)
set_target_properties(check-tagged PROPERTIES ENABLE_EXPORTS ON)

function(add_hosted_check name collector rounds)
  if(LULL_SANITIZE)
    math(EXPR rounds "(${rounds} + 7) / 8")
  endif()
  if(TARGET ${collector}.module)
    set(collector $<TARGET_FILE:${collector}.module>)
  endif()
  add_test(NAME hosted.${name} COMMAND check-tagged ${collector} --seed=1 --rounds=${rounds}
                                       ${ARGN})
endfunction()

foreach(name cms g1 onthefly immix lxr)
  add_hosted_check(${name} ${name} 16)
endforeach()
foreach(name epsilon marksweep semispace markcompact incremental serial parnew parallel
             starter generational concurrent)
  add_hosted_check(${name} ${name} 4)
endforeach()

add_hosted_check(on_nodes g1 8 "--topology=pack:2 numa:1 pu:2" --numa=local)

function(add_hosted_replay name collector seed)
  add_test(NAME hosted.${name} COMMAND check-tagged ${collector} --seed=${seed} --rounds=1 ${ARGN})
endfunction()

# Rounds that come to a rare moment, which each name says.
add_hosted_replay(span_while_pretenuring serial 3)
add_hosted_replay(span_after_a_compacting_remark cms 74)
add_hosted_replay(promotion_after_weak_roots_are_cleared cms 8)
add_hosted_replay(key_replaced_as_marking_ends onthefly 10 --nursery=0)

add_executable(examples.hosting examples/hosting.c)
target_link_libraries(examples.hosting PRIVATE lull_tagged)
add_test(NAME examples.hosting COMMAND examples.hosting g1)
set_tests_properties(examples.hosting PROPERTIES PASS_REGULAR_EXPRESSION "^sum 999499500\n$")

function(add_hosted_refusal name collector message)
  add_test(NAME hosted.${name} COMMAND check-tagged ${collector} --seed=1 --rounds=1)
  set_tests_properties(hosted.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^lull: .*${message}")
endfunction()

set(refusal "cannot run a host with the tagged object model: it needs a barrier on")
add_hosted_refusal(refcount refcount "refcount ${refusal} every store")
add_hosted_refusal(baker $<TARGET_FILE:baker.module> "baker ${refusal} loads")
lull_add_collector(default_only ${examples}/starter/collector.c)
add_hosted_refusal(default_only $<TARGET_FILE:default_only.module>
                   "starter was built for the default object model, and this host has the tagged")
