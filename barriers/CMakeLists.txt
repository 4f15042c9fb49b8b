file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "vectors\\.c$") # Weak vectors are for hosted models.
add_library(lull_barriers OBJECT ${sources})
target_link_libraries(lull_barriers PRIVATE lull_headers)
target_include_directories(lull_barriers PRIVATE ${PROJECT_SOURCE_DIR}/core)
