pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

equilux_test(models options_test.cpp references_test.cpp USES equilux_common PkgConfig::stb)
add_dependencies(test_models equilux)
