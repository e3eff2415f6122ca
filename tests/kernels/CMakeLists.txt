find_package(OpenCL REQUIRED)

equilux_library(kernel_harness builds.cpp chi_square.cpp probe.cpp radiance.cpp stage.cpp
    USES equilux_backends equilux_test_support PRIVATE OpenCL::OpenCL)
target_compile_options(equilux_kernel_harness PRIVATE -O0)
# It bins millions of samples.
set_source_files_properties(chi_square.cpp PROPERTIES COMPILE_OPTIONS -O2)

equilux_test(kernels blocks_test.cpp furnace_test.cpp oclgrind_test.cpp sampling_test.cpp transport_test.cpp
    USES equilux_kernel_harness)

equilux_test(exact exact_test.cpp USES equilux_kernel_harness equilux_diagnostics)

equilux_test(mesh_kernels
    mesh_set.cpp mesh_edit_test.cpp mesh_geometry_test.cpp mesh_light_test.cpp mesh_material_test.cpp mesh_sampling_test.cpp
    bsdf_test.cpp glass_test.cpp lamp_test.cpp texture_test.cpp trust_test.cpp
    USES equilux_kernel_harness ${EMBREE_LIBRARY})
target_compile_definitions(test_mesh_kernels PRIVATE $<TARGET_PROPERTY:equilux_pack,COMPILE_DEFINITIONS>)

equilux_run(amd_kernels ${PROJECT_SOURCE_DIR}/scripts/kernel-registers gfx1030)
