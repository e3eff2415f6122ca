equilux_run(blender ${CMAKE_CURRENT_SOURCE_DIR}/extension_test ${PROJECT_BINARY_DIR})
set_tests_properties(blender PROPERTIES SKIP_RETURN_CODE 77 DISABLED $<BOOL:${EQUILUX_SANITIZE}>)
add_custom_target(test_blender ALL)
add_dependencies(test_blender blender_extension equilux)
