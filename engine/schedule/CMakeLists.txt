equilux_library(schedule dealing.cpp ledger.cpp noise_goal.cpp parking.cpp quotas.cpp range_set.cpp rounds.cpp
    scheduler.cpp sheets.cpp tiles.cpp)
