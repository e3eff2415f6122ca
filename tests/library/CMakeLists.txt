equilux_test(library library_test.cpp USES Equilux::Equilux)

add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test ${PROJECT_BINARY_DIR})
# A sanitized library can be linked only with its sanitizers' flags, which no installed copy should need.
set_tests_properties(installed PROPERTIES TIMEOUT 900 DISABLED $<BOOL:${EQUILUX_SANITIZE}>
                     ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;CXX=${CMAKE_CXX_COMPILER}")

# Never built here, but this tells the linter how to compile it.
add_executable(marbles EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/marbles.cpp)
target_link_libraries(marbles PRIVATE Equilux::Equilux)
