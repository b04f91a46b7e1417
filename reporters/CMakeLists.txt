nodeledger_layer(reporters)
target_link_libraries(reporters PUBLIC accounting kube quotas support PRIVATE lib::prometheus lib::xxhash)

# The report's page, style and script are compiled in.
foreach(part html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.${part})
  file(READ report/page.${part} page_${part})
endforeach()
configure_file(report/page_texts.h.in generated/page_texts.h @ONLY)
target_include_directories(reporters SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

target_compile_definitions(reporters PRIVATE NODELEDGER_VERSION="${PROJECT_VERSION}")
