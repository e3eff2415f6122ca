equilux_test(live editing_test.cpp live_render_test.cpp navigation_test.cpp stand_in_test.cpp USES equilux_live)
