equilux_test(base files_test.cpp fused_multiply_add_test.cpp parallel_test.cpp)

add_executable(test_planted_race EXCLUDE_FROM_ALL planted_race.cpp)
if(EQUILUX_SANITIZE_THREADS)
    equilux_run(planted_race test_planted_race)
    set_tests_properties(planted_race PROPERTIES PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
endif()
