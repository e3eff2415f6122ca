find_package(nlohmann_json REQUIRED)

equilux_test(cluster hosts_test.cpp ranks_test.cpp USES equilux_cluster nlohmann_json::nlohmann_json)
target_compile_definitions(test_cluster PRIVATE FAULT_LAYER="$<TARGET_FILE:fault_layer>")
add_dependencies(test_cluster equilux equilux-mpi fault_layer)

add_executable(cluster_benchmark benchmark.cpp)
target_link_libraries(cluster_benchmark PRIVATE equilux_cluster equilux_io equilux_simulation)
