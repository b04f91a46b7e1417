find_package(CLI11 REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
nodeledger_layer(agent)
target_link_libraries(agent PUBLIC collectors reporters PRIVATE CLI11::CLI11 PkgConfig::microhttpd)
target_compile_definitions(agent PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")

add_executable(nodeledger main.cc)
target_link_libraries(nodeledger PRIVATE agent)
install(TARGETS nodeledger)
