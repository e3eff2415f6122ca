pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

equilux_test(checkpoint format_test.cpp identity_test.cpp resume_test.cpp USES equilux_checkpoint PkgConfig::xxhash)
add_dependencies(test_checkpoint equilux)
