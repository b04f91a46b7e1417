pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
nodeledger_layer(reporters)
target_link_libraries(reporters PUBLIC accounting kube support PRIVATE PkgConfig::xxhash PkgConfig::prometheus)
