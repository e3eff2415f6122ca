find_package(nlohmann_json REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

equilux_library(session
    bench.cpp camera_list.cpp checkpointer.cpp footprint.cpp frames.cpp
    job.cpp json.cpp option_table.cpp optical_flow.cpp outputs.cpp overrides.cpp
    projection.cpp scene_options.cpp sequence.cpp session.cpp values.cpp view_json.cpp
    exposure_warning.cpp lamp_warning.cpp old_checkpoints.cpp scene_summary.cpp
    check_scenes.cpp device_check.cpp
    first_hits.cpp passes.cpp written_frames.cpp
    USES equilux_checkpoint equilux_io equilux_learn equilux_opencl
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash)
# These run once, and optimising their templates would take longer than the rest of the folder.
set_source_files_properties(camera_list.cpp json.cpp option_table.cpp view_json.cpp
    PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(equilux_session PRIVATE EQUILUX_VERSION="${PROJECT_VERSION}")

# `equilux devices --check` renders the scenes that the tests hold exact. Each file is its path and its hex.
file(GLOB check_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests
    ${PROJECT_SOURCE_DIR}/tests/kernels/scenes/* ${PROJECT_SOURCE_DIR}/tests/models/scenes/*)
list(FILTER check_files EXCLUDE REGEX "^models/.*\\.(pfm|scn)$")
set(listing "")
foreach(file IN LISTS check_files)
    file(READ ${PROJECT_SOURCE_DIR}/tests/${file} hex HEX)
    string(APPEND listing "${file} ${hex}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${file})
endforeach()
file(CONFIGURE OUTPUT check_files.txt CONTENT "${listing}")
equilux_embed(equilux_session check_files ${CMAKE_CURRENT_BINARY_DIR}/check_files.txt)
