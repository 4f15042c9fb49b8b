pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.70)

file(GLOB sweep CONFIGURE_DEPENDS sweep/*.c)
target_sources(lull_tool PRIVATE ${sweep})
target_link_libraries(lull_tool PUBLIC PkgConfig::GLIB PRIVATE PkgConfig::HWLOC ${CMAKE_DL_LIBS})
