find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS "*_test.cc")
add_executable(unit_tests ${unit_test_sources})
target_include_directories(unit_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE agent GTest::gmock_main)
# Optimising the tests themselves would double the time to build them.
target_compile_options(unit_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
add_test(NAME unit_tests COMMAND unit_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

file(GLOB benchmark_sources CONFIGURE_DEPENDS "benchmarks/*.cc")
add_executable(benchmarks ${benchmark_sources})
target_include_directories(benchmarks PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(benchmarks PRIVATE agent benchmark::benchmark_main)
