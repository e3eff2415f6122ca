equilux_library(schedule ledger.cpp parking.cpp quotas.cpp range_set.cpp scheduler.cpp tiles.cpp)
