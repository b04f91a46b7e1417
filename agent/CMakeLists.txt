nodeledger_layer(agent)
target_link_libraries(agent PUBLIC collectors reporters PRIVATE lib::openssl)
target_compile_definitions(agent PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")
# No other file shares its headers.
set_source_files_properties(serving/http_server.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(main OBJECT main.cc)
target_link_libraries(main PUBLIC agent)
add_executable(nodeledger)
target_link_libraries(nodeledger PRIVATE main)
nodeledger_link_statically(nodeledger)

# The binary describes itself, and under other names serves as the kubectl plugin and as two other exporters.
set(built "${PROJECT_BINARY_DIR}")
add_custom_command(TARGET nodeledger POST_BUILD
  COMMAND nodeledger manual > "${built}/nodeledger.1"
  COMMAND nodeledger completion bash > "${built}/nodeledger.bash"
  COMMAND nodeledger completion zsh > "${built}/nodeledger.zsh"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink nodeledger "${built}/kubectl-nodeledger"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink nodeledger "${built}/kubectl_complete-nodeledger"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink nodeledger "${built}/nfd-topology-updater"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink nodeledger "${built}/resource-topology-exporter"
  VERBATIM)
