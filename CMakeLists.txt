cmake_minimum_required(VERSION 3.25)
project(nodeledger VERSION 0.1.0 LANGUAGES CXX)

option(NODELEDGER_TESTS "Build the tests and benchmarks" ON)
option(NODELEDGER_WERROR "Treat warnings as errors" OFF)
set(NODELEDGER_SANITIZER "" CACHE STRING "With clang: address (with undefined behaviour, and for fuzzing) or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -D_FORTIFY_SOURCE=2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Designated initialisers name only the fields that differ from their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers
                    -fstack-protector-strong -ffunction-sections -fdata-sections $<$<BOOL:${NODELEDGER_WERROR}>:-Werror>)
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now)

include(cmake/Sanitizers.cmake)
include(cmake/Layers.cmake)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

foreach(layer base accounting support kinds quotas kube cgroups collectors reporters agent)
  add_subdirectory(${layer})
endforeach()

include(cmake/Packaging.cmake)

if(NODELEDGER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
