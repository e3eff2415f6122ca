find_package(nlohmann_json REQUIRED)

# It runs only from the extension's folder, where make-archive puts the libraries beside it. An RPATH, unlike a
# RUNPATH, also serves their own dependencies, and wins over the LD_LIBRARY_PATH that Blender may have set.
add_executable(equilux-blender
    server/channel.cpp server/main.cpp server/reports.cpp server/requests.cpp
    server/still.cpp server/viewport.cpp)
target_link_libraries(equilux-blender PRIVATE equilux_session nlohmann_json::nlohmann_json)
target_link_options(equilux-blender PRIVATE LINKER:--disable-new-dtags LINKER:--as-needed)
set_target_properties(equilux-blender PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib)

file(GLOB extension_files CONFIGURE_DEPENDS extension/*.*)
set(archive ${PROJECT_BINARY_DIR}/equilux-blender.zip)
set(denoiser_libraries $<$<BOOL:${OpenImageDenoise_DIR}>:${OpenImageDenoise_DIR}/../..>)
add_custom_command(OUTPUT ${archive} DEPENDS equilux-blender make-archive ${extension_files}
    ${PROJECT_SOURCE_DIR}/packaging/no-jbig VERBATIM
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-archive $<TARGET_FILE:equilux-blender> ${archive}
            --version ${PROJECT_VERSION} --denoiser=${denoiser_libraries})
add_custom_target(blender_extension DEPENDS ${archive})
