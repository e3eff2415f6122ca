find_package(OpenCL REQUIRED)

add_subdirectory(opencl)
equilux_library(native native/native_backend.cpp USES equilux_device)
equilux_library(backends devices.cpp missing_gpus.cpp twins.cpp
    USES equilux_native equilux_opencl PRIVATE OpenCL::OpenCL)
