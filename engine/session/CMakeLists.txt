find_package(nlohmann_json REQUIRED)

equilux_library(session
    bench.cpp camera_list.cpp checkpointer.cpp footprint.cpp frames.cpp
    job.cpp json.cpp option_table.cpp outputs.cpp overrides.cpp
    projection.cpp scene_options.cpp sequence.cpp session.cpp values.cpp
    exposure_warning.cpp old_checkpoints.cpp scene_summary.cpp
    USES equilux_checkpoint equilux_io equilux_learn equilux_opencl
    PRIVATE nlohmann_json::nlohmann_json)
# These run once, and optimising their templates would take longer than the rest of the folder.
set_source_files_properties(camera_list.cpp json.cpp option_table.cpp PROPERTIES COMPILE_OPTIONS -O0)
