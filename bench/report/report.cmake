pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)
find_file(LULL_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as one script (Debian: libjs-chart.js)")
find_file(LULL_CHART_JS_LICENCE NAMES copyright LICENSE.md PATHS /usr/share/doc/libjs-chart.js
          NO_DEFAULT_PATH REQUIRED DOC "The licence of Chart.js, which each page carries")

file(GLOB page CONFIGURE_DEPENDS report/page/*)
add_custom_command(OUTPUT report_assets.c VERBATIM
  DEPENDS report/embed_assets.cmake ${page} ${LULL_CHART_JS} ${LULL_CHART_JS_LICENCE}
  COMMAND ${CMAKE_COMMAND} -Dlibrary_file=${LULL_CHART_JS} -Dlicence_file=${LULL_CHART_JS_LICENCE}
          -P ${CMAKE_CURRENT_LIST_DIR}/embed_assets.cmake)

file(GLOB report CONFIGURE_DEPENDS report/*.c)
target_sources(lull_tool PRIVATE ${report} report_assets.c)
target_link_libraries(lull_tool PUBLIC PkgConfig::GSL Threads::Threads)
