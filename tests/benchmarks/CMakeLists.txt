# Programs that measure, and are not run as tests. docs/performance.md says how to use them.
find_package(OpenCL REQUIRED)

equilux_library(bench_support ../kernels/builds.cpp USES equilux_io equilux_backends)

add_executable(bench_edits edits.cpp)
target_link_libraries(bench_edits PRIVATE equilux_bench_support)

add_executable(bench_rays rays.cpp)
target_link_libraries(bench_rays PRIVATE equilux_bench_support OpenCL::OpenCL ${EMBREE_LIBRARY})
target_compile_definitions(bench_rays PRIVATE $<TARGET_PROPERTY:equilux_pack,COMPILE_DEFINITIONS>)
equilux_embed(bench_rays rays_source ${CMAKE_CURRENT_SOURCE_DIR}/rays.cl)

add_executable(bench_handles handles.cpp)
target_include_directories(bench_handles PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_handles PRIVATE equilux_public fmt::fmt)

add_executable(bench_many_gpus many_gpus.cpp)
target_link_libraries(bench_many_gpus PRIVATE equilux_cli)
