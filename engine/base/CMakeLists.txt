equilux_library(base files.cpp memory.cpp USES fmt::fmt Threads::Threads)
