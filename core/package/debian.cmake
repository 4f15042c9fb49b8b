# One Debian package, with the library, its headers, the tool and the OCaml programs:
# cpack --config build/CPackConfig.cmake
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The lull project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# Static linking needs the first three, and lull report --export loads cairo. --counters loads libpfm.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "liburcu-dev, libjemalloc-dev, libhwloc-dev, libcairo2, libpfm4")
# Plug-ins need a compiler, and the OCaml programs their inputs.
get_property(suite_reads GLOBAL PROPERTY LULL_SUITE_READS)
list(REMOVE_DUPLICATES suite_reads)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
       cmake "gcc | c-compiler" "make | ninja-build" pkgconf ${suite_reads})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "parallel, slurm-client, texlive-latex-base")
include(CPack)
