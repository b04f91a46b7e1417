find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
nodeledger_layer(support)
target_link_libraries(support PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PRIVATE yaml-cpp ZLIB::ZLIB)
