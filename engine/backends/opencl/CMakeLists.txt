equilux_library(opencl
    api.cpp compiler_process.cpp device_context.cpp device_tables.cpp identification.cpp
    partition.cpp platforms.cpp program.cpp shared_context.cpp
    USES equilux_device PRIVATE OpenCL::OpenCL)

# A device's compiler gets one text: the files that kernels/kernels.cl includes, in its order.
set(kernel_index ${PROJECT_SOURCE_DIR}/kernels/kernels.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_index})
file(STRINGS ${kernel_index} kernel_files REGEX "^#include")
list(TRANSFORM kernel_files REPLACE "^#include \"(.*)\"" "${PROJECT_SOURCE_DIR}/\\1")
equilux_embed(equilux_opencl kernel_source LINE_MARKERS ${kernel_files})
