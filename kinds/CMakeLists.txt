nodeledger_layer(kinds)
target_link_libraries(kinds PUBLIC accounting support)
