equilux_library(base files.cpp USES fmt::fmt Threads::Threads)
