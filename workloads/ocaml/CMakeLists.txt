# The findlib package `lull`, and the programs that are linked with it. The binding is for OCaml
# 4.13 on x86-64, and the OCaml compiler links no sanitizer's library.
include(stock/stock.cmake)
if(NOT TARGET lull_ocaml_stock OR LULL_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()
execute_process(COMMAND ${LULL_OCAMLOPT} -version OUTPUT_VARIABLE ocaml_version
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT ocaml_version MATCHES "^4\\.13\\.")
  message(STATUS "lull's OCaml package is not built: it needs OCaml 4.13, not ${ocaml_version}")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/lib/ocaml/lull)
set(LULL_OCAML_ARCHIVE ${package}/liblull_ocaml.a)

file(GLOB binding CONFIGURE_DEPENDS binding/*.c)
lull_add_model(lull_ocaml ocaml)
target_sources(lull_ocaml PRIVATE ${binding})
target_include_directories(lull_ocaml SYSTEM PRIVATE ${stock_runtime_folder})
set_target_properties(lull_ocaml PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${package})
set_property(SOURCE ${binding} PROPERTY COMPILE_DEFINITIONS LULL_EMBEDDER_ONLY CAML_NAME_SPACE
             CAML_INTERNALS NATIVE_CODE TARGET_amd64 SYS_linux)
# Primitives have no header: OCaml code calls them by name.
set_property(SOURCE ${binding} PROPERTY COMPILE_OPTIONS -Wno-missing-prototypes)

# The archive is taken whole, for the runtime that follows it and for plug-ins. libc comes before
# jemalloc, so that the program keeps its own malloc.
string(JOIN " " needs ${URCU_LDFLAGS} ${JEMALLOC_LDFLAGS} ${HWLOC_LDFLAGS})
add_custom_command(OUTPUT ${package}/lull.cmxa
  COMMAND ${LULL_OCAMLOPT} -a -o ${package}/lull.cmxa -cclib
          "-Wl,--whole-archive -llull_ocaml -Wl,--no-whole-archive -lpthread -lm -ldl -lc ${needs}"
  VERBATIM)
configure_file(META.in ${package}/META @ONLY)
add_custom_target(lull_ocaml_package ALL DEPENDS ${package}/lull.cmxa lull_ocaml)
install(FILES ${package}/META ${package}/lull.cmxa ${LULL_OCAML_ARCHIVE} DESTINATION lib/ocaml/lull
        OPTIONAL)

find_program(LULL_OCAMLFIND ocamlfind)
if(LULL_OCAMLFIND)
  include(suite/suite.cmake)
endif()
