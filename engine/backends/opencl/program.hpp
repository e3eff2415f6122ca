#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/device/kernel_runner.hpp"

namespace cl {
class Context;
class Program;
}  // namespace cl

namespace equilux {

/// The kernels, specialised for one device and one scene's features.
struct ProgramRecipe {
    std::string source;
    std::string options;
    std::string target;  ///< The device and its driver.
    Features features;
    bool pools_paths = false, traces_photons = false;
    std::array<std::size_t, 3> offsets{};  ///< Of every launch.

    /// The name of its entries in the cache.
    std::string cache_name() const;
    friend bool operator==(const ProgramRecipe&, const ProgramRecipe&) = default;
};

/// The source of all the kernels.
std::string_view kernel_text();

/// EQUILUX_KERNEL_OPTIONS adds to the compiler's options, and makes the compiler's log appear.
ProgramRecipe program_recipe(const Device& device, const ProgramKind& kind);

/// Loads the program from the cache, or compiles it and adds it there. The context is of `handle`, which is
/// the device or a sub-device of it. `on_compiling` is called as a compile begins, and then often if it runs
/// in another process. It may throw, to give up waiting.
cl::Program build_program(
    const cl::Context& context, const Device& device, DeviceHandle handle, const ProgramRecipe& recipe,
    const std::function<void()>& on_compiling = [] {});

}  // namespace equilux
