equilux_test(base files_test.cpp fused_multiply_add_test.cpp parallel_test.cpp)
