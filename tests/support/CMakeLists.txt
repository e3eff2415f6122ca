equilux_library(test_support main.cpp folders.cpp pictures.cpp program.cpp USES equilux_io doctest::doctest)
# Optimising or sanitizing doctest itself would only slow the build.
target_compile_options(equilux_test_support PRIVATE -O0 -fno-sanitize=address,undefined,float-cast-overflow)
target_compile_definitions(equilux_test_support
    PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS
    PRIVATE EQUILUX_SOURCE_DIR="${PROJECT_SOURCE_DIR}" EQUILUX_PROGRAM="$<TARGET_FILE:equilux>")
