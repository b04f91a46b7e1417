find_package(CLI11 REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
nodeledger_layer(agent)
target_link_libraries(agent PUBLIC collectors reporters PRIVATE CLI11::CLI11 PkgConfig::microhttpd)
target_compile_definitions(agent PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")

add_executable(nodeledger main.cc)
target_link_libraries(nodeledger PRIVATE agent)

# The binary describes itself, and serves as the kubectl plugin under another name.
set(built "${PROJECT_BINARY_DIR}")
add_custom_command(TARGET nodeledger POST_BUILD
  COMMAND nodeledger manual > "${built}/nodeledger.1"
  COMMAND nodeledger completion bash > "${built}/nodeledger.bash"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink nodeledger "${built}/kubectl-nodeledger"
  VERBATIM)
install(TARGETS nodeledger)
install(FILES "${built}/kubectl-nodeledger" TYPE BIN)
install(FILES "${built}/nodeledger.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${built}/nodeledger.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME nodeledger)
