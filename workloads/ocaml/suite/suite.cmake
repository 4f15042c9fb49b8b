# Real OCaml programs, linked from Debian's packages. Each is built only if its packages are there.

execute_process(COMMAND ${LULL_OCAMLFIND} printconf stdlib OUTPUT_VARIABLE ocaml_library
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(LULL_OCAML_SOURCE ocaml-source-${ocaml_version}.tar PATHS /usr/src)
find_program(LULL_OCAMLC_BYTE ocamlc.byte)
find_path(LULL_WHY3_EXAMPLES multiprecision/toom.mlw PATHS /usr/share/doc/why3-examples/examples)
find_path(LULL_ZLIB_EXAMPLES gun.c PATHS /usr/share/doc/zlib1g-dev/examples)
find_program(LULL_FRAMA_C frama-c)
find_path(LULL_FRAMA_C_LIBRARY frama-c.cmxa PATHS /usr/lib/frama-c)

set(suite_folder ${PROJECT_BINARY_DIR}/libexec/lull)
set(inputs_folder ${suite_folder}/inputs)
file(MAKE_DIRECTORY ${inputs_folder})

if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT LULL_BENCH)
  add_custom_target(lull_ocaml_suite ALL)
else()
  add_custom_target(lull_ocaml_suite)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/program.cmake)

cmake_path(GET LULL_OCAMLC_BYTE PARENT_PATH ocaml_programs)
set(paths_module ${CMAKE_CURRENT_BINARY_DIR}/suite/suite_paths.ml)
configure_file(${CMAKE_CURRENT_LIST_DIR}/suite_paths.ml.in ${paths_module} @ONLY)

if(LULL_OCAML_SOURCE)
  set(members "")
  foreach(unit boot/menhir/menhirLib boot/menhir/parser typing/ctype typing/typecore typing/typemod
               lambda/matching)
    list(APPEND members ${unit}.ml ${unit}.mli)
  endforeach()
  list(TRANSFORM members REPLACE ".*/" ${inputs_folder}/ OUTPUT_VARIABLE compiler_sources)
  list(TRANSFORM members PREPEND */)
  add_custom_command(OUTPUT ${compiler_sources}
    COMMAND tar --extract --to-stdout --file=${LULL_OCAML_SOURCE} --wildcards "*.orig.tar.gz"
            | tar --extract --gzip --touch --no-same-owner "--transform=s,.*/,," --wildcards
                  --no-wildcards-match-slash ${members}
    DEPENDS ${LULL_OCAML_SOURCE} WORKING_DIRECTORY ${inputs_folder} VERBATIM)
  lull_ocaml_program(ocamlopt SOURCES suite.ml run_ocamlopt.ml PACKAGES compiler-libs.optcomp
                     INPUTS ${compiler_sources} READS ocaml ocaml-compiler-libs)
endif()

if(EXISTS ${ocaml_library}/coq/theories/Reals/RiemannInt.v)
  lull_ocaml_program(coqc SOURCES suite.ml run_coqc.ml PACKAGES coq-core.toplevel
                     FLAGS -rectypes -thread -linkall READS coq libcoq-stdlib)
endif()

if(LULL_WHY3_EXAMPLES AND EXISTS ${ocaml_library}/why3/commands/why3prove.cmxs)
  lull_ocaml_program(why3 SOURCES suite.ml ${paths_module} run_why3.ml PACKAGES why3 FLAGS -linkall
                     READS why3 why3-examples)
endif()

if(LULL_FRAMA_C AND LULL_FRAMA_C_LIBRARY AND LULL_ZLIB_EXAMPLES)
  # Preprocessed here, so that a run starts no other process.
  foreach(example gzappend gun)
    add_custom_command(OUTPUT ${inputs_folder}/${example}.i
      COMMAND ${LULL_FRAMA_C} -no-autoload-plugins -kernel-verbose 0
              "-cpp-extra-args=-idirafter /usr/include" ${LULL_ZLIB_EXAMPLES}/${example}.c
              -print -print-libc -ocode ${inputs_folder}/${example}.i
      DEPENDS ${LULL_ZLIB_EXAMPLES}/${example}.c VERBATIM)
  endforeach()
  lull_ocaml_program(frama-c SOURCES suite.ml run_frama_c.ml FLAGS -linkall
    PACKAGES findlib ocamlgraph str dynlink zarith yojson bigarray ppx_deriving.runtime
    LINK_LAST -I ${LULL_FRAMA_C_LIBRARY} frama-c.cmxa boot.cmx
    INPUTS ${inputs_folder}/gzappend.i ${inputs_folder}/gun.i READS frama-c-base)
endif()

if(LULL_OCAMLC_BYTE)
  add_custom_command(OUTPUT ${inputs_folder}/str.byte
                     COMMAND ${LULL_OCAMLFIND} ocamlc str.cma -o ${inputs_folder}/str.byte VERBATIM)
  lull_ocaml_program(js_of_ocaml SOURCES suite.ml ${paths_module} run_js_of_ocaml.ml
                     PACKAGES js_of_ocaml-compiler js_of_ocaml-compiler.runtime-files
                     INPUTS ${inputs_folder}/str.byte READS ocaml)
endif()

add_library(lull_ocaml_clock OBJECT ${CMAKE_CURRENT_LIST_DIR}/service/clock.c)
# The OCaml compiler links it, and knows nothing of a sanitizer's library.
target_compile_options(lull_ocaml_clock PRIVATE -fno-sanitize=all)
lull_ocaml_program(service PACKAGES yojson STUBS lull_ocaml_clock
  SOURCES service/store.ml service/client.ml service/open_loop.ml service/service.ml)
