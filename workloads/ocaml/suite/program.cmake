# How a program of the suite is compiled once, and linked both for lull and for the stock runtime.

# lull_ocaml_has_archives(RESULT PACKAGE...): whether findlib can link all of them natively.
# A package's description may be installed without its archives.
function(lull_ocaml_has_archives result)
  execute_process(COMMAND ${LULL_OCAMLFIND} query -recursive -predicates native,mt,mt_posix
                          -format %+a ${ARGN}
                  OUTPUT_VARIABLE archives RESULT_VARIABLE status ERROR_QUIET)
  string(COMPARE EQUAL "${status}" 0 found)
  string(REGEX MATCHALL "[^\n]+" archives "${archives}")
  foreach(archive IN LISTS archives)
    if(NOT EXISTS ${archive})
      set(found FALSE)
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# lull_ocaml_program(NAME SOURCES file... PACKAGES name... [FLAGS flag...] [LINK_LAST argument...]
#                    [STUBS target] [INPUTS file...] [READS debian-package...])
# Does nothing if a package is missing. INPUTS are files that the build makes for the program. READS
# have those that it reads in place, so lull's own Debian package recommends them.
function(lull_ocaml_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" STUBS "SOURCES;PACKAGES;FLAGS;LINK_LAST;INPUTS;READS")
  lull_ocaml_has_archives(linkable ${arg_PACKAGES})
  if(NOT linkable)
    return()
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/suite/${name})
  file(MAKE_DIRECTORY ${folder})
  list(JOIN arg_PACKAGES , packages)
  set(ocamlopt ${CMAKE_COMMAND} -E env OCAMLPATH=${PROJECT_BINARY_DIR}/lib/ocaml
               OCAMLFIND_IGNORE_DUPS_IN=${ocaml_library}/compiler-libs
               ${LULL_OCAMLFIND} ocamlopt -package unix,${packages} ${arg_FLAGS})

  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    cmake_path(GET source STEM unit)
    set(object ${folder}/${unit}.cmx)
    add_custom_command(OUTPUT ${object} BYPRODUCTS ${folder}/${unit}.cmi ${folder}/${unit}.o
      COMMAND ${ocamlopt} -g -w +a-4-40-41-42-44-45-58-70 -warn-error +a -c ${source} -o ${object}
      DEPENDS ${source} ${objects} WORKING_DIRECTORY ${folder} VERBATIM)
    list(APPEND objects ${object})
  endforeach()

  if(arg_STUBS)
    list(APPEND objects $<TARGET_OBJECTS:${arg_STUBS}>)
  endif()

  set(program ${suite_folder}/${name})
  set(link ${ocamlopt} -linkpkg ${objects} ${arg_LINK_LAST})
  add_custom_command(OUTPUT ${program} COMMAND ${link} -package lull -o ${program}
                     DEPENDS ${objects} ${arg_STUBS} lull_ocaml_package ${LULL_OCAML_ARCHIVE}
                     VERBATIM)
  add_custom_command(OUTPUT ${program}.stock
                     COMMAND ${link} ${LULL_OCAML_STOCK_OBJECTS} -o ${program}.stock
                     DEPENDS ${objects} ${arg_STUBS} lull_ocaml_stock ${LULL_OCAML_STOCK_OBJECTS}
                     COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(lull_ocaml_${name} DEPENDS ${program} ${program}.stock ${arg_INPUTS})
  add_dependencies(lull_ocaml_suite lull_ocaml_${name})
  set_property(GLOBAL APPEND PROPERTY LULL_SUITE_READS ${arg_READS})
  install(PROGRAMS ${program} ${program}.stock DESTINATION libexec/lull OPTIONAL)
  if(arg_INPUTS)
    install(FILES ${arg_INPUTS} DESTINATION libexec/lull/inputs OPTIONAL)
  endif()
endfunction()
