# Programs that measure, and are not run as tests. docs/performance.md says how to use them.
find_package(OpenCL REQUIRED)

add_executable(bench_edits edits.cpp)
target_link_libraries(bench_edits PRIVATE equilux_io equilux_kernel_harness)

add_executable(bench_rays rays.cpp)
target_link_libraries(bench_rays PRIVATE equilux_io equilux_kernel_harness OpenCL::OpenCL ${EMBREE_LIBRARY})
target_compile_definitions(bench_rays PRIVATE $<TARGET_PROPERTY:equilux_pack,COMPILE_DEFINITIONS>)
