equilux_library(host_kernels camera_rays.cpp eight_lanes.cpp exact_kernels.cpp four_lanes.cpp host_launch.cpp
    sixteen_lanes.cpp USES equilux_pack)
set_target_properties(equilux_host_kernels PROPERTIES UNITY_BUILD OFF)  # each file includes the kernels in its own way
target_compile_options(equilux_host_kernels PRIVATE ${kernel_options})
# Unoptimised, they would make the tests under ThreadSanitizer take many minutes.
target_compile_options(equilux_host_kernels PRIVATE $<$<BOOL:${EQUILUX_SANITIZE_THREADS}>:-O1>)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # A vector that is passed to a function goes through memory, but inlining everything takes minutes.
    set(inlining --param=large-stack-frame=100000 --param=inline-unit-growth=300
        --param=max-inline-insns-single=200 --param=large-function-insns=10000)
    # Otherwise structs are copied in halves of a vector, and a load of the whole has to wait for both.
    set(copying_eight -mtune=haswell -mmove-max=256 -mstore-max=256)
    set(copying_sixteen -mtune=skylake-avx512 -mprefer-vector-width=512 -mmove-max=512 -mstore-max=512)
    # MinGW does not align its stack for them (GCC's bug 54412).
    set(unaligned $<$<BOOL:${MINGW}>:-Wa,-muse-unaligned-vector-move>)
    foreach(lanes eight sixteen)
        set_property(SOURCE ${lanes}_lanes.cpp PROPERTY COMPILE_OPTIONS
            $<$<CONFIG:Release>:-O3> ${inlining} ${copying_${lanes}} -mstringop-strategy=vector_loop ${unaligned})
    endforeach()
endif()
