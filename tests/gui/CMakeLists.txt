find_package(X11 REQUIRED)
add_executable(drop_file drop_file.cpp)
target_link_libraries(drop_file PRIVATE X11::X11)

foreach(name window stress)
    add_test(NAME gui_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py --verbose)
    set(environment XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache EQUILUX_PROGRAM=$<TARGET_FILE:equilux>
        TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan-suppressions.txt)
    set_tests_properties(gui_${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endforeach()

equilux_test(gui_command_line command_line_test.cpp USES equilux_gui)
