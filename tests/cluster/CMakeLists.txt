find_package(nlohmann_json REQUIRED)

equilux_test(cluster hosts_test.cpp ranks_test.cpp USES equilux_cluster nlohmann_json::nlohmann_json)
add_dependencies(test_cluster equilux equilux-mpi)
