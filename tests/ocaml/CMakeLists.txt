add_test(NAME ocaml.binding COMMAND Python3::Interpreter -B -m unittest test_binding
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(ocaml.binding PROPERTIES TIMEOUT 900 ENVIRONMENT "LULL=$<TARGET_FILE:lull>")

# The test compiles it with OCaml's compiler. This is for lull's warnings and clang-tidy.
get_directory_property(runtime DIRECTORY ../../workloads/ocaml DEFINITION stock_runtime_folder)
add_library(ocaml.stubs OBJECT programs/stubs.c)
target_include_directories(ocaml.stubs SYSTEM PRIVATE ${runtime})
target_compile_options(ocaml.stubs PRIVATE -Wno-missing-prototypes)
