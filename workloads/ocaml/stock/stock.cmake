# lull-stock.o, which makes a program on OCaml's own collector report its pauses to the tool.
# It sets LULL_OCAML_STOCK_OBJECTS, if OCaml 4 is installed.

find_program(LULL_OCAMLOPT ocamlopt)
if(NOT LULL_OCAMLOPT OR CMAKE_CROSSCOMPILING)
  return()
endif()
execute_process(COMMAND ${LULL_OCAMLOPT} -where OUTPUT_VARIABLE stock_runtime_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${stock_runtime_folder}/caml/freelist.h)
  return()
endif()

add_library(lull_ocaml_probe OBJECT ${CMAKE_CURRENT_LIST_DIR}/probe.c
                                    ${PROJECT_SOURCE_DIR}/core/platform/stream_writer.c)
target_link_libraries(lull_ocaml_probe PRIVATE lull_headers)
target_include_directories(lull_ocaml_probe PRIVATE ${PROJECT_SOURCE_DIR}/core/platform)
target_include_directories(lull_ocaml_probe SYSTEM PRIVATE ${stock_runtime_folder})
# The OCaml compiler links it, and knows nothing of a sanitizer's library.
target_compile_options(lull_ocaml_probe PRIVATE -fno-sanitize=all)

# The runtime's member that implements Gc is linked in here, unchanged, with two of its calls
# wrapped. A program then needs no linker flag.
set(LULL_OCAML_STOCK_OBJECTS ${PROJECT_BINARY_DIR}/lull-stock.o)
add_custom_command(OUTPUT ${LULL_OCAML_STOCK_OBJECTS} BYPRODUCTS gc_ctrl.n.o
  COMMAND ${CMAKE_AR} x ${stock_runtime_folder}/libasmrun.a gc_ctrl.n.o
  COMMAND ${CMAKE_LINKER} -r --wrap=caml_finish_major_cycle --wrap=caml_compact_heap
          $<TARGET_OBJECTS:lull_ocaml_probe> gc_ctrl.n.o -o ${LULL_OCAML_STOCK_OBJECTS}
  DEPENDS lull_ocaml_probe $<TARGET_OBJECTS:lull_ocaml_probe> ${stock_runtime_folder}/libasmrun.a
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(lull_ocaml_stock ALL DEPENDS ${LULL_OCAML_STOCK_OBJECTS})
install(FILES ${LULL_OCAML_STOCK_OBJECTS} DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
