equilux_library(simulation simulation.cpp simulation_measures.cpp USES equilux_schedule)

find_package(rapidcheck REQUIRED)
equilux_test(schedule balance_test.cpp learning_test.cpp ledger_test.cpp property.cpp sheets_test.cpp
    steering_test.cpp
    USES equilux_simulation rapidcheck)
