pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

equilux_library(device
    blocks.cpp device_worker.cpp disk_cache.cpp general_programs.cpp handover.cpp
    kernel_runner.cpp known_answer.cpp launcher.cpp
    photon_maps.cpp topology.cpp tuning.cpp
    USES equilux_host_kernels equilux_render PRIVATE PkgConfig::hwloc)
# A fast GPU waits on the checksum's loop, and GCC vectorises it only at -O3.
set_source_files_properties(kernel_runner.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
