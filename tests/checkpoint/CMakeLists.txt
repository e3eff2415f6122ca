pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

equilux_test(checkpoint format_test.cpp identity_test.cpp USES equilux_checkpoint PkgConfig::xxhash)

equilux_test(resume resume_test.cpp USES equilux_checkpoint)
add_dependencies(test_resume equilux)

add_executable(checkpoint_benchmark benchmark.cpp)
target_link_libraries(checkpoint_benchmark PRIVATE equilux_checkpoint equilux_io equilux_backends)
