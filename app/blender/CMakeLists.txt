find_package(nlohmann_json REQUIRED)

add_executable(equilux-blender
    server/channel.cpp server/main.cpp server/reports.cpp server/requests.cpp
    server/still.cpp server/viewport.cpp)
target_link_libraries(equilux-blender PRIVATE equilux_session equilux_safe_setenv nlohmann_json::nlohmann_json)

if(WIN32)
    # packaging/windows links it statically. It borrows Blender's own denoiser.
    set(archive ${PROJECT_BINARY_DIR}/equilux-blender-windows.zip)
    set(archive_option --windows-licences=${CMAKE_PREFIX_PATH}/licences)
    target_link_options(equilux-blender PRIVATE $<$<CONFIG:Release>:-s>)
else()
    set(archive ${PROJECT_BINARY_DIR}/equilux-blender.zip)
    set(archive_option --denoiser=${denoiser}/lib)
    # It runs only from the extension's folder, where make-archive puts the libraries beside it. An RPATH, unlike a
    # RUNPATH, also serves their own dependencies, and wins over the LD_LIBRARY_PATH that Blender may have set.
    target_link_options(equilux-blender PRIVATE LINKER:--disable-new-dtags LINKER:--as-needed)
    set_target_properties(equilux-blender PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib)
endif()

file(GLOB extension_files CONFIGURE_DEPENDS extension/*.*)
add_custom_command(OUTPUT ${archive} DEPENDS equilux-blender make-archive ${extension_files}
    ${PROJECT_SOURCE_DIR}/packaging/no-jbig VERBATIM
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-archive $<TARGET_FILE:equilux-blender> ${archive}
            --version ${PROJECT_VERSION} ${archive_option})
add_custom_target(blender_extension DEPENDS ${archive})
