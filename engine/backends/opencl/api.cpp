#include "engine/backends/opencl/api.hpp"

#include <fmt/core.h>

namespace equilux {

std::string describe(const cl::Error& error) {
    switch (error.err()) {
#define NAMED(code) \
    case code:      \
        return fmt::format("{} failed with " #code, error.what());
        NAMED(CL_DEVICE_NOT_AVAILABLE)
        NAMED(CL_COMPILER_NOT_AVAILABLE)
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        NAMED(CL_OUT_OF_RESOURCES)
        NAMED(CL_OUT_OF_HOST_MEMORY)
        NAMED(CL_BUILD_PROGRAM_FAILURE)
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAMED(CL_DEVICE_PARTITION_FAILED)
        NAMED(CL_INVALID_COMMAND_QUEUE)
        NAMED(CL_INVALID_BUFFER_SIZE)
        NAMED(CL_INVALID_WORK_GROUP_SIZE)
        NAMED(CL_INVALID_WORK_ITEM_SIZE)
#undef NAMED
        default:
            return fmt::format("{} failed with OpenCL error {}", error.what(), error.err());
    }
}

}  // namespace equilux
