equilux_test(render control_test.cpp failure_test.cpp rig.cpp USES equilux_render)
