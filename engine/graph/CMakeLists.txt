find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)

equilux_library(graph
    assembler.cpp compiler.cpp edits.cpp graph_json.cpp ies.cpp lowering.cpp machine.cpp node_types.cpp steps.cpp validation.cpp
    USES equilux_scene PRIVATE nlohmann_json::nlohmann_json FastFloat::fast_float)
set_source_files_properties(machine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "${kernel_options}")

