equilux_test(closures closures_test.cpp lobe_list_test.cpp shaded_point.cpp
    USES equilux_graph equilux_pack equilux_kernel_harness)
# It sums millions of samples.
set_source_files_properties(shaded_point.cpp PROPERTIES COMPILE_OPTIONS -O2)

find_package(nlohmann_json REQUIRED)
equilux_test(graphs compiler_test.cpp ies_test.cpp shading_test.cpp ../cli/workspace.cpp ../light/studio.cpp
    USES equilux_checkpoint equilux_io equilux_outputs equilux_pack nlohmann_json::nlohmann_json)
add_dependencies(test_graphs equilux)
