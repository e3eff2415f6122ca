find_package(nlohmann_json REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

equilux_test(cli old_forms_test.cpp process_test.cpp refusal_test.cpp render_test.cpp sequence_test.cpp
    blender_test.cpp materials_test.cpp models_test.cpp resumed_frames_test.cpp text_test.cpp
    workspace.cpp
    USES equilux_common nlohmann_json::nlohmann_json PkgConfig::xxhash)
add_dependencies(test_cli equilux)

pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
equilux_test(passes passes_test.cpp workspace.cpp USES equilux_film nlohmann_json::nlohmann_json PkgConfig::openexr)
add_dependencies(test_passes equilux)

equilux_test(shared_scenes shared_scenes_test.cpp workspace.cpp)
add_dependencies(test_shared_scenes equilux)

equilux_run(benchmark_script ${CMAKE_CURRENT_SOURCE_DIR}/benchmark_script_test.py
    ENVIRONMENT EQUILUX_PROGRAM=$<TARGET_FILE:equilux>)
equilux_run(race_script ${CMAKE_CURRENT_SOURCE_DIR}/race_script_test.py
    ENVIRONMENT EQUILUX_PROGRAM=$<TARGET_FILE:equilux>)

equilux_test(noise noise_test.cpp workspace.cpp USES nlohmann_json::nlohmann_json)
add_dependencies(test_noise equilux)
