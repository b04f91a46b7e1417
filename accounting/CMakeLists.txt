nodeledger_layer(accounting)
target_link_libraries(accounting PUBLIC base)
