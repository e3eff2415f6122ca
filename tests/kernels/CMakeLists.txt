find_package(OpenCL REQUIRED)

equilux_test(kernels
    builds.cpp chi_square.cpp probe.cpp radiance.cpp stage.cpp
    furnace_test.cpp oclgrind_test.cpp sampling_test.cpp transport_test.cpp
    USES equilux_opencl OpenCL::OpenCL)
# It bins millions of samples.
set_source_files_properties(chi_square.cpp PROPERTIES COMPILE_OPTIONS -O2)
