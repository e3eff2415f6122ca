equilux_test(render control_test.cpp failure_test.cpp joining_test.cpp rig.cpp USES equilux_render)
equilux_test(learning learning_test.cpp synthetic.cpp USES equilux_checkpoint equilux_render)
