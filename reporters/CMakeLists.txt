pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
nodeledger_layer(reporters)
target_link_libraries(reporters PUBLIC accounting kube quotas support PRIVATE PkgConfig::xxhash PkgConfig::prometheus)
target_compile_definitions(reporters PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")
