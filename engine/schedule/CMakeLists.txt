equilux_library(schedule dealing.cpp ledger.cpp parking.cpp quotas.cpp range_set.cpp scheduler.cpp tiles.cpp)
