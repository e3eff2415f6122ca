enable_language(RC)
foreach(program equilux equilux-blender)
    if(NOT TARGET ${program})
        continue()
    endif()
    target_sources(${program} PRIVATE equilux.rc)
    set_source_files_properties(equilux.rc TARGET_DIRECTORY ${program} PROPERTIES
        OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/equilux.manifest)
    if(MINGW)
        # One file that needs no DLL but the system's, and whose threads have as much stack as on Linux.
        target_link_options(${program} PRIVATE -static LINKER:--stack,8388608)
    endif()
    # Several of the static libraries use zlib, and taking it whole makes its place in the order harmless.
    target_link_directories(${program} PRIVATE ${CMAKE_PREFIX_PATH}/lib)
    target_link_libraries(${program} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,z>)
endforeach()

# What else the static libraries use in turn.
target_link_libraries(equilux_pack PRIVATE lexers tasking simd math sys)  # Embree's

install(TARGETS equilux DESTINATION .)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes DESTINATION .
    PATTERN source EXCLUDE PATTERN check EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/assets DESTINATION .)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION . RENAME LICENSE.txt)
install(DIRECTORY ${CMAKE_PREFIX_PATH}/licences DESTINATION .)

set(CPACK_GENERATOR ZIP)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME equilux-windows)
set(CPACK_STRIP_FILES ON)
include(CPack)
