#pragma once

#include "engine/backends/opencl/api.hpp"
#include "engine/device/device.hpp"

namespace equilux {

/// A device's context. All the workers of a process that use one GPU share it, as those of several sessions
/// do: a GPU runs contexts in turns, which costs it over a tenth of its rate, and each takes long to make.
class SharedContext {
public:
    /// `handle` is the device, or a sub-device of it.
    SharedContext(const Device& device, DeviceHandle handle);
    SharedContext(const SharedContext&) = delete;
    SharedContext& operator=(const SharedContext&) = delete;
    /// Later workers get a new one, since this one's user may be leaving because it has failed.
    ~SharedContext();

    const cl::Context& get() const { return context_; }

    struct Offer;

private:
    Offer* offer_ = nullptr;
    cl::Context context_;
};

}  // namespace equilux
