enable_language(CXX)
find_package(benchmark REQUIRED)
pkg_check_modules(BOEHM REQUIRED IMPORTED_TARGET bdw-gc)
file(GLOB micro CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c ${CMAKE_CURRENT_LIST_DIR}/*.cc)
add_executable(lull-bench ${micro})
# libc comes before jemalloc, so that `malloc` is libc's.
target_link_libraries(lull-bench PRIVATE lull_tool benchmark::benchmark PkgConfig::BOEHM c PkgConfig::JEMALLOC)
set_target_properties(lull-bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN/${to_library})
install(TARGETS lull-bench)

# So that the peers' C is held to the same warnings. compare.py builds its own.
add_library(boehm_peer OBJECT ${PROJECT_SOURCE_DIR}/bench/peers/peer.c)
