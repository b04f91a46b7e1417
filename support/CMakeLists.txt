nodeledger_layer(support)
target_link_libraries(support PUBLIC base lib::fmt Threads::Threads PRIVATE lib::boost_json lib::xxhash lib::yaml lib::zlib)
