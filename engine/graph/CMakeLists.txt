find_package(FastFloat REQUIRED)
equilux_library(graph ies.cpp machine.cpp USES equilux_scene PRIVATE FastFloat::fast_float)
# As for host_kernels.
set_source_files_properties(machine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
    "-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-Wno-unknown-pragmas;-Wno-missing-braces")
