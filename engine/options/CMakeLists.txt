find_package(nlohmann_json REQUIRED)

equilux_library(options
    camera_list.cpp file_defaults.cpp frames.cpp light_groups.cpp option_table.cpp overrides.cpp pass_kinds.cpp scene_options.cpp
    values.cpp view_json.cpp
    USES equilux_backends equilux_io PRIVATE nlohmann_json::nlohmann_json)
# These run once, and optimising their templates would take longer than the rest of the folder.
set_source_files_properties(camera_list.cpp option_table.cpp view_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
