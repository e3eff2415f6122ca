# The notices of what is compiled into the programs, where the system has them.
foreach(package libcli11-dev nlohmann-json3-dev libfast-float-dev libimgui-dev fonts-roboto-unhinted)
    install(FILES /usr/share/doc/${package}/copyright OPTIONAL
            DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party RENAME ${package})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME equilux)
set(CPACK_PACKAGE_CONTACT "The Equilux authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Path tracer that puts every GPU and CPU to work on one picture")
set(CPACK_PACKAGE_DESCRIPTION
    "Renders glTF, OBJ, STL, PLY, FBX and SmallptGPU scenes through OpenCL, in a\nwindow or to files. Includes the C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)  # also has ldconfig run
# Runtimes are loaded by name, so the scan of libraries misses them. A GPU's will do, but leaves the CPU idle.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS pocl-opencl-icd)
if(TARGET equilux-mpi)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
endif()

include(CPack)
