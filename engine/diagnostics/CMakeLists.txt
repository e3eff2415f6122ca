equilux_library(diagnostics bench.cpp device_check.cpp scene_summary.cpp USES equilux_session)
target_compile_definitions(equilux_diagnostics PRIVATE EQUILUX_VERSION="${PROJECT_VERSION}")

# The scenes of `equilux devices --check`. Each file is its name and its hex.
set(folder ${PROJECT_SOURCE_DIR}/scenes/check)
file(GLOB check_files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
set(listing "")
foreach(file IN LISTS check_files)
    file(READ ${folder}/${file} hex HEX)
    string(APPEND listing "${file} ${hex}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
endforeach()
file(CONFIGURE OUTPUT check_files.txt CONTENT "${listing}")
equilux_embed(equilux_diagnostics check_files ${CMAKE_CURRENT_BINARY_DIR}/check_files.txt)
