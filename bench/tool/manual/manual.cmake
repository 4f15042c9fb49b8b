configure_file(${CMAKE_CURRENT_LIST_DIR}/lull.1.in lull.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lull.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/completion.bash RENAME lull
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
