nodeledger_layer(cgroups)
target_link_libraries(cgroups PUBLIC accounting support PRIVATE lib::cgroup)
