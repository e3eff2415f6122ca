find_package(nlohmann_json REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)

equilux_library(film
    cryptomatte.cpp denoise.cpp display.cpp exr.cpp film.cpp image.cpp image_file.cpp
    image_header.cpp noise.cpp oidn.cpp packed_sums.cpp png_and_jpeg.cpp stamp.cpp
    USES equilux_base equilux_schedule
    PRIVATE PkgConfig::deflate PkgConfig::openexr PkgConfig::stb nlohmann_json::nlohmann_json)
# A fast GPU waits on its loops, and GCC vectorises them only at -O3.
target_compile_options(equilux_film PRIVATE $<$<CONFIG:Release>:-O3>)
