# The rules for the sources that put files into the tool. `embedded` lists those sources.
set(generators ${CMAKE_CURRENT_LIST_DIR})
set(embedded templates.c report_assets.c)

# The sources of the collectors and the examples, for `lull new`.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/collectors/*/*.[ch]
     ${examples}/*/collector.c ${examples}/*/*.h ${examples}/*/policy.c ${examples}/*/test.c)
file(RELATIVE_PATH to_package /${CMAKE_INSTALL_BINDIR} /${package_folder})
add_custom_command(OUTPUT templates.c VERBATIM
  DEPENDS ${generators}/embed_templates.cmake ${templates}
  COMMAND ${CMAKE_COMMAND} "-Dtemplates=${templates}" -Dto_package=${to_package}
          -P ${generators}/embed_templates.cmake)

# The page of `lull report`.
find_file(LULL_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as one script (Debian: libjs-chart.js)")
find_file(LULL_CHART_JS_LICENCE NAMES copyright LICENSE.md PATHS /usr/share/doc/libjs-chart.js
          NO_DEFAULT_PATH REQUIRED DOC "The licence of Chart.js, which each page carries")
set(page_folder ${PROJECT_SOURCE_DIR}/bench/tool/report/page)
file(GLOB page CONFIGURE_DEPENDS ${page_folder}/*)
add_custom_command(OUTPUT report_assets.c VERBATIM
  DEPENDS ${generators}/embed_assets.cmake ${page} ${LULL_CHART_JS} ${LULL_CHART_JS_LICENCE}
  COMMAND ${CMAKE_COMMAND} -Dfolder=${page_folder} -Dlibrary_file=${LULL_CHART_JS}
          -Dlicence_file=${LULL_CHART_JS_LICENCE} -P ${generators}/embed_assets.cmake)
