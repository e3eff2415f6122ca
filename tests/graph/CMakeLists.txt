equilux_test(closures closures_test.cpp lobe_list_test.cpp shaded_point.cpp
    USES equilux_graph equilux_pack equilux_kernel_harness)
# It sums millions of samples.
set_source_files_properties(shaded_point.cpp PROPERTIES COMPILE_OPTIONS -O2)
