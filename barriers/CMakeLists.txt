file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lull_barriers OBJECT ${sources})
target_link_libraries(lull_barriers PRIVATE lull_headers)
