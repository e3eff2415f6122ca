equilux_library(opencl
    api.cpp compiler_process.cpp device_context.cpp device_tables.cpp identification.cpp
    partition.cpp platforms.cpp program.cpp shared_context.cpp
    USES equilux_device PRIVATE OpenCL::OpenCL)

# A device's compiler gets one text: the files that kernels/kernels.cl includes, in its order.
function(add_kernel_files file)
    file(STRINGS ${file} included REGEX "^#include")
    if(file MATCHES "\\.h$" OR NOT included)
        list(APPEND kernel_files ${file})
    else()
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
        list(TRANSFORM included REPLACE "^#include \"(.*)\"" "${PROJECT_SOURCE_DIR}/\\1")
        foreach(next IN LISTS included)
            add_kernel_files(${next})
        endforeach()
    endif()
    set(kernel_files ${kernel_files} PARENT_SCOPE)
endfunction()
add_kernel_files(${PROJECT_SOURCE_DIR}/kernels/kernels.cl)
equilux_embed(equilux_opencl kernel_source LINE_MARKERS ${kernel_files})
