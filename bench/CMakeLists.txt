pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB sources CONFIGURE_DEPENDS tool/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(lull_tool STATIC ${sources})
target_include_directories(lull_tool PUBLIC .)
target_compile_definitions(lull_tool PRIVATE LULL_EMBEDDER_ONLY)
target_link_libraries(lull_tool PUBLIC lull_workloads PkgConfig::JANSSON m)

add_executable(lull tool/main.c)
target_link_libraries(lull PRIVATE lull_tool)
set_target_properties(lull PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
