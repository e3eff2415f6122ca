find_package(nlohmann_json REQUIRED)

equilux_test(device_engine live_test.cpp rules_test.cpp USES equilux_backends)

equilux_test(devices bench_test.cpp fault_test.cpp mesh_test.cpp names_test.cpp numa_test.cpp override_test.cpp
    check_test.cpp exact_test.cpp native_test.cpp runs.cpp size_test.cpp vendor_test.cpp
    compile_test.cpp drivers_test.cpp quota_test.cpp substitute_test.cpp
    USES nlohmann_json::nlohmann_json)
target_compile_definitions(test_devices PRIVATE FAULT_LAYER="$<TARGET_FILE:fault_layer>"
    VENDOR_LAYER="$<TARGET_FILE:vendor_layer>" COPIES_LAYER="$<TARGET_FILE:copies_layer>"
    SETTING_DRIVER="$<TARGET_FILE:setting_driver>" FAKE_ROOT_LIBRARY="$<TARGET_FILE:fake_root>")
add_dependencies(test_devices equilux fault_layer vendor_layer copies_layer fake_root setting_driver)
