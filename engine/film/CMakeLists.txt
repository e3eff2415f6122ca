pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)

equilux_library(film film.cpp image.cpp image_file.cpp USES equilux_base equilux_schedule PRIVATE PkgConfig::stb)
target_sources(equilux_film PRIVATE denoise.cpp exr.cpp packed_sums.cpp)
target_link_libraries(equilux_film PRIVATE PkgConfig::openexr)

# scripts/install-denoiser puts it in build/oidn.
find_package(OpenImageDenoise 2.3 QUIET HINTS ${PROJECT_SOURCE_DIR}/build/oidn)
if(OpenImageDenoise_FOUND)
    target_link_libraries(equilux_film PRIVATE OpenImageDenoise)
    set_source_files_properties(denoise.cpp PROPERTIES COMPILE_DEFINITIONS EQUILUX_DENOISER)
else()
    message(STATUS "Open Image Denoise was not found, so --denoise will not work: see scripts/install-denoiser")
endif()
