find_package(OpenCL REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

equilux_library(opencl
    api.cpp local_workers.cpp
    discovery/devices.cpp discovery/identification.cpp discovery/missing_gpus.cpp discovery/partition.cpp
    discovery/platforms.cpp discovery/topology.cpp discovery/twins.cpp
    runtime/blocks.cpp runtime/compiler_process.cpp runtime/device_context.cpp runtime/device_tables.cpp runtime/disk_cache.cpp
    runtime/kernel_runner.cpp runtime/launcher.cpp runtime/learned_buffers.cpp
    runtime/native_runner.cpp runtime/opencl_worker.cpp
    runtime/program.cpp runtime/shared_context.cpp runtime/tuning.cpp
    verify/known_answer.cpp verify/tally.cpp
    USES equilux_native equilux_render
    PRIVATE OpenCL::OpenCL PkgConfig::hwloc)

# A device's compiler gets one text: the files that kernels/kernels.cl includes, in its order.
set(kernel_index ${PROJECT_SOURCE_DIR}/kernels/kernels.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_index})
file(STRINGS ${kernel_index} kernel_files REGEX "^#include")
list(TRANSFORM kernel_files REPLACE "^#include \"(.*)\"" "${PROJECT_SOURCE_DIR}/\\1")
equilux_embed(equilux_opencl kernel_source LINE_MARKERS ${kernel_files})
# A fast GPU waits on the checksum's loop, and GCC vectorises it only at -O3.
set_source_files_properties(verify/tally.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
