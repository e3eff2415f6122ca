equilux_test(library library_test.cpp USES Equilux::Equilux)
equilux_test(library_threads threads_test.cpp USES Equilux::Equilux)
equilux_test(library_start start_test.cpp USES Equilux::Equilux)
target_compile_definitions(test_library_start PRIVATE SETTING_DRIVER="$<TARGET_FILE:setting_driver>")
add_dependencies(test_library_start setting_driver)

equilux_run(installed ${CMAKE_CURRENT_SOURCE_DIR}/installed_test ${PROJECT_BINARY_DIR}
    ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
# A sanitized library can be linked only with its sanitizers' flags, which no installed copy should need.
set_tests_properties(installed PROPERTIES DISABLED $<BOOL:${EQUILUX_SANITIZE}>)

# Never built here, but this tells the linter how to compile it.
add_executable(marbles EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/marbles.cpp)
target_link_libraries(marbles PRIVATE Equilux::Equilux)
