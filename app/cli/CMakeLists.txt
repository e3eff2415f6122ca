find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

equilux_library(cli
    bench_command.cpp checkpointer.cpp devices_command.cpp json.cpp options.cpp overrides.cpp process.cpp
    progress.cpp render_command.cpp setup.cpp values.cpp
    USES equilux_checkpoint equilux_io equilux_opencl
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_sources(equilux_cli PRIVATE old_forms.cpp outputs.cpp scene_options.cpp)
set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS EQUILUX_VERSION="${PROJECT_VERSION}")
# These run once, and optimising their libraries' templates would take longer than the rest of the build.
set_source_files_properties(options.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)
