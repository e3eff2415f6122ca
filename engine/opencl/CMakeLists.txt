find_package(OpenCL REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

equilux_library(opencl
    api.cpp blocks.cpp devices.cpp disk_cache.cpp host_tracer.cpp known_answer.cpp opencl_worker.cpp partition.cpp
    platforms.cpp program.cpp session.cpp topology.cpp tuning.cpp
    USES equilux_render
    PRIVATE OpenCL::OpenCL PkgConfig::hwloc)

set(kernel_files types.h lanes.cl vectors.cl sampler.cl spheres.cl bvh.cl trace.cl lobes.cl materials.cl lights.cl
    guides.cl path.cl render.cl)
list(TRANSFORM kernel_files PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
equilux_embed(equilux_opencl kernel_source LINE_MARKERS ${kernel_files})
