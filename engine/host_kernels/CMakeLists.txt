equilux_library(host_kernels common_kernels.cpp exact_kernels.cpp fast_kernels.cpp USES equilux_pack)
set_target_properties(equilux_host_kernels PROPERTIES UNITY_BUILD OFF)  # each file includes the kernels in its own way
# The kernels are written as C.
target_compile_options(equilux_host_kernels PRIVATE -ffp-contract=off -Wno-unknown-pragmas -Wno-missing-braces)
# None of these changes a result.
target_compile_options(equilux_host_kernels PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno -fno-trapping-math)
# Unoptimised, they would make the tests under ThreadSanitizer take many minutes.
target_compile_options(equilux_host_kernels PRIVATE $<$<BOOL:${EQUILUX_SANITIZE_THREADS}>:-O1>)
