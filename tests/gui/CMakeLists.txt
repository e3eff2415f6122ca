find_package(X11 REQUIRED)
add_executable(drop_file drop_file.cpp)
target_link_libraries(drop_file PRIVATE X11::X11)

foreach(name window shot stress)
    equilux_run(gui_${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py --verbose
        ENVIRONMENT EQUILUX_PROGRAM=$<TARGET_FILE:equilux>)
endforeach()

equilux_test(gui_command_line command_line_test.cpp USES equilux_gui)
