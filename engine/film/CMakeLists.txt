pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

equilux_library(film film.cpp image.cpp image_file.cpp USES equilux_base equilux_schedule PRIVATE PkgConfig::stb)
