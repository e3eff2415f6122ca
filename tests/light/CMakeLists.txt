find_package(nlohmann_json REQUIRED)

equilux_test(light caustics_test.cpp limits_test.cpp promises_test.cpp shadows_test.cpp studio.cpp ../cli/workspace.cpp
    ../devices/runs.cpp
    USES nlohmann_json::nlohmann_json)
target_compile_definitions(test_light PRIVATE FAULT_LAYER="$<TARGET_FILE:fault_layer>"
    FAKE_ROOT_LIBRARY="$<TARGET_FILE:fake_root>")
add_dependencies(test_light equilux fault_layer)
