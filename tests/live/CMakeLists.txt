equilux_test(live editing_test.cpp interactive_render_test.cpp navigation_test.cpp stand_in_test.cpp USES equilux_live)
