pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)

equilux_test(film film_test.cpp display_test.cpp outputs_test.cpp USES equilux_film PkgConfig::openexr PkgConfig::stb)
equilux_test(denoise denoise_test.cpp USES equilux_film)
