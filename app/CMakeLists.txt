add_subdirectory(cli)

add_executable(equilux main.cpp)
target_link_libraries(equilux PRIVATE equilux_cli)
set_target_properties(equilux PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(MPI_C_FOUND)
    add_executable(equilux-mpi mpi_main.cpp)
    target_link_libraries(equilux-mpi PRIVATE equilux_cli equilux_cluster)
    set_target_properties(equilux-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
