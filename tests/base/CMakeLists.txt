equilux_test(base files_test.cpp)
