pkg_check_modules(libcgroup REQUIRED IMPORTED_TARGET libcgroup)
nodeledger_layer(cgroups)
target_link_libraries(cgroups PUBLIC accounting support PRIVATE PkgConfig::libcgroup)
