find_package(nlohmann_json REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

equilux_library(outputs
    first_hits.cpp json.cpp optical_flow.cpp output_files.cpp passes.cpp projection.cpp
    scene_variants.cpp written_frames.cpp
    USES equilux_checkpoint equilux_options PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash)
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)  # it runs once, and is slow to optimise
target_compile_definitions(equilux_outputs PRIVATE EQUILUX_VERSION="${PROJECT_VERSION}")
