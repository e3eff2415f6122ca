#include "engine/backends/opencl/shared_context.hpp"

#include <map>
#include <mutex>

#include "engine/backends/opencl/opencl_backend.hpp"

namespace equilux {

/// Each GPU has a lock of its own, so that different ones open side by side.
struct SharedContext::Offer {
    std::mutex mutex;
    cl_context context = nullptr;  ///< Kept alive by its users.
};

namespace {

SharedContext::Offer& offer_for(DeviceHandle gpu) {
    static std::mutex guard;
    static auto* const offers =
        new std::map<DeviceHandle, SharedContext::Offer>;  // a thread may outlive main()
    const std::scoped_lock lock(guard);
    return (*offers)[gpu];
}

}  // namespace

SharedContext::SharedContext(const Device& device, DeviceHandle handle) {
    if (device.info.type != DeviceType::Gpu) {
        context_ = cl::Context(cl::Device(handle, true));
        return;
    }
    offer_ = &offer_for(handle);
    const std::scoped_lock lock(offer_->mutex);
    context_ = offer_->context != nullptr ? cl::Context(offer_->context, true)
                                          : cl::Context(cl::Device(handle, true));
    offer_->context = context_();
}

void keep_context_open(const Device& gpu) {
    [[maybe_unused]] const auto* const kept = new SharedContext(gpu, gpu.handle);
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)

SharedContext::~SharedContext() {
    if (offer_ == nullptr) return;
    const std::scoped_lock lock(offer_->mutex);
    if (offer_->context == context_()) offer_->context = nullptr;
}

}  // namespace equilux
