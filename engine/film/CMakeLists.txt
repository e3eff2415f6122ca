find_package(nlohmann_json REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)

equilux_library(film
    cryptomatte.cpp denoise.cpp display.cpp exr.cpp film.cpp image.cpp image_file.cpp
    image_header.cpp loaded_oidn.cpp noise.cpp packed_sums.cpp png_and_jpeg.cpp stamp.cpp
    USES equilux_base equilux_schedule
    PRIVATE PkgConfig::deflate PkgConfig::openexr PkgConfig::stb nlohmann_json::nlohmann_json)
# A fast GPU waits on its loops, and GCC vectorises them only at -O3.
target_compile_options(equilux_film PRIVATE $<$<CONFIG:Release>:-O3>)

# scripts/install-denoiser puts it in build/oidn.
find_package(OpenImageDenoise 2.3 QUIET HINTS ${PROJECT_SOURCE_DIR}/build/oidn)
if(OpenImageDenoise_FOUND)
    target_link_libraries(equilux_film PRIVATE OpenImageDenoise)
    target_compile_definitions(equilux_film PRIVATE EQUILUX_DENOISER)
else()
    message(STATUS "Open Image Denoise was not found, so --denoise will need EQUILUX_DENOISER_PATH: see scripts/install-denoiser")
endif()
