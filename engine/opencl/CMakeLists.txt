find_package(OpenCL REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

equilux_library(opencl
    api.cpp blocks.cpp devices.cpp disk_cache.cpp host_tracer.cpp known_answer.cpp launcher.cpp local_workers.cpp
    opencl_worker.cpp partition.cpp platforms.cpp program.cpp session.cpp topology.cpp tuning.cpp
    USES equilux_render
    PRIVATE OpenCL::OpenCL PkgConfig::hwloc)

set(kernel_files
    types.h lanes.cl approximations.cl vectors.cl rows.cl world.cl sampler.cl spheres.cl textures.cl triangles.cl
    nodes.cl bvh.cl trace.cl
    lobes.cl materials.cl facets.cl microfacets.cl lights.cl sky.cl other_lights.cl guides.cl camera.cl path.cl
    integrator.cl turns.cl render.cl)
list(TRANSFORM kernel_files PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
equilux_embed(equilux_opencl kernel_source LINE_MARKERS ${kernel_files})
# A fast GPU waits on the checksum's loop, and GCC vectorises it only at -O3.
set_source_files_properties(known_answer.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
