add_subdirectory(cli)

add_executable(equilux main.cpp)
target_link_libraries(equilux PRIVATE equilux_cli)
set_target_properties(equilux PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
