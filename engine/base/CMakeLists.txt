equilux_library(base files.cpp USES equilux_system)
