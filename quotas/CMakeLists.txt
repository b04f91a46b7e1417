nodeledger_layer(quotas)
target_link_libraries(quotas PUBLIC kinds)
