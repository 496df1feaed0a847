file(GLOB tool_sources CONFIGURE_DEPENDS src/*.cxx)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux) # There is no plugin.
  list(FILTER tool_sources EXCLUDE REGEX RunProgram.cxx$)
endif()
add_executable(clreg ${tool_sources})
target_link_libraries(clreg
  PRIVATE CLRegistrationWorkflow CLRegistrationIO CLRegistrationCore CLI11::CLI11)
install(TARGETS clreg)
include(GNUInstallDirs)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(clreg PRIVATE CLREG_BIN_TO_LIB="${libraries}")

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET clreg POST_BUILD
    COMMAND clreg manual > clreg.1
    COMMAND clreg completion > clreg.bash
    BYPRODUCTS clreg.1 clreg.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clreg.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clreg.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME clreg)
endif()
