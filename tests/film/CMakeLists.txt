pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

equilux_test(film film_test.cpp USES equilux_film PkgConfig::stb)
