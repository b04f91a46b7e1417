if(NODELEDGER_SANITIZER MATCHES "^(address|fuzz)$")
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
  # The fuzzer's coverage counters would slow the tests, so it has a build of its own.
  if(NODELEDGER_SANITIZER STREQUAL "fuzz")
    list(APPEND sanitize -fsanitize=fuzzer-no-link)
  endif()
  # It also checks indexes and empty optionals, which stay within their memory.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(NODELEDGER_SANITIZER STREQUAL "thread")
  set(sanitize -fsanitize=thread)
elseif(NODELEDGER_SANITIZER)
  message(FATAL_ERROR "NODELEDGER_SANITIZER is address, thread or fuzz, not ${NODELEDGER_SANITIZER}")
endif()

if(NODELEDGER_SANITIZER)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
  # Each layer is one unit, so that its templates are instrumented once.
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  add_compile_options(${sanitize})
  add_link_options(${sanitize})
endif()
