nodeledger_layer(kube)
target_link_libraries(kube PUBLIC support PRIVATE lib::curl lib::openssl lib::xxhash)
target_compile_definitions(kube PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")
