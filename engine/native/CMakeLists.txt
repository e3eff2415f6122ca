equilux_library(native exact_kernels.cpp fast_kernels.cpp USES equilux_pack)
# The kernels are written as C.
target_compile_options(equilux_native PRIVATE -ffp-contract=off -Wno-unknown-pragmas -Wno-missing-braces)
