find_package(CURL 7.85 REQUIRED)
nodeledger_layer(kube)
target_link_libraries(kube PUBLIC support PRIVATE CURL::libcurl PkgConfig::xxhash)
target_compile_definitions(kube PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")
