cmake_minimum_required(VERSION 3.25)
project(nodeledger VERSION 0.2.0 LANGUAGES CXX)

option(NODELEDGER_TESTS "Build the tests" ON)
option(NODELEDGER_BENCHMARKS "With the tests, build the benchmarks too" ON)
option(NODELEDGER_WERROR "Treat warnings as errors" OFF)
set(NODELEDGER_LIBRARIES "" CACHE PATH "A folder that scripts/libraries has filled, for a static binary")
set(NODELEDGER_SANITIZER "" CACHE STRING "With clang: address (with undefined behaviour), thread or fuzz")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -D_FORTIFY_SOURCE=2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Most of the compiler's time goes to headers and templates, which a batch of files shares.
# So private names must not clash within a layer.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

# Designated initialisers name only the fields that differ from their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Wno-missing-field-initializers
                    -fstack-protector-strong -ffunction-sections -fdata-sections $<$<BOOL:${NODELEDGER_WERROR}>:-Werror>)
# The wider forms of these would depend on which files share a batch.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-subobject-linkage>")
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now)

include(cmake/Sanitizers.cmake)
include(cmake/Layers.cmake)
include(cmake/Libraries.cmake)
include(GNUInstallDirs)

foreach(layer base accounting support kinds quotas kube cgroups collectors reporters agent)
  add_subdirectory(${layer})
endforeach()

include(cmake/Packaging.cmake)

if(NODELEDGER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
