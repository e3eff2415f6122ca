equilux_run(python ${CMAKE_CURRENT_SOURCE_DIR}/wheel_test ${PROJECT_BINARY_DIR}
    ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
# Python cannot load a sanitized library.
set_tests_properties(python PROPERTIES DISABLED $<BOOL:${EQUILUX_SANITIZE}>)
