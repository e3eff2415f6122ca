set(CMAKE_INSTALL_DOCDIR share/doc/equilux CACHE PATH "Documentation")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(programs equilux)
if(TARGET equilux-mpi)
    list(APPEND programs equilux-mpi)
endif()
install(TARGETS ${programs})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/equilux
    PATTERN source EXCLUDE PATTERN check EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/assets TYPE DOC)  # the pages' pictures
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME equilux)

add_custom_command(OUTPUT equilux.1 DEPENDS equilux make-manual equilux.1.in VERBATIM
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:equilux> equilux.1)
add_custom_target(manual ALL DEPENDS equilux.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/equilux.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(EQUILUX_GUI)
    set(icons ${CMAKE_INSTALL_DATADIR}/icons/hicolor)
    install(FILES equilux.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES ${PROJECT_SOURCE_DIR}/assets/icon.svg DESTINATION ${icons}/scalable/apps RENAME equilux.svg)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Equilux)
install(TARGETS equilux_public EXPORT Equilux INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS equilux-compile DESTINATION ${CMAKE_INSTALL_LIBDIR}/equilux)
install(EXPORT Equilux NAMESPACE Equilux:: FILE EquiluxConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(EquiluxConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/EquiluxConfigVersion.cmake DESTINATION ${package_folder})

# A dependency outside the checkout is found where it is. The denoiser in build/oidn has to come along.
set_target_properties(${programs} equilux_public equilux-compile PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
file(GLOB denoiser_files ${denoiser}/lib/libOpenImageDenoise*.so.*)
if(denoiser_files)
    install(FILES ${denoiser_files} DESTINATION ${CMAKE_INSTALL_LIBDIR}/equilux)
    install(DIRECTORY ${denoiser}/share/doc/OpenImageDenoise DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party
            FILES_MATCHING PATTERN *.txt)
    file(GLOB denoiser_notices ${denoiser}/share/doc/OpenImageDenoise/*.txt)
    set(denoiser_for_wheel ${denoiser_files} ${denoiser_notices} PARENT_SCOPE)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/${libraries}/equilux)
    set_target_properties(equilux_public PROPERTIES INSTALL_RPATH $ORIGIN/equilux)
    set_target_properties(equilux-compile PROPERTIES INSTALL_RPATH $ORIGIN)
endif()

if(LINUX)
    include(Debian.cmake)
endif()
