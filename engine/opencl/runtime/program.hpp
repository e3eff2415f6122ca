#pragma once

#include <string>
#include <string_view>

#include "engine/opencl/discovery/device.hpp"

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
    bool exact = false;

    std::string cache_key() const { return target + '\n' + options + '\n' + source; }
    friend bool operator==(const ProgramRecipe&, const ProgramRecipe&) = default;
};

/// The source of all the kernels.
std::string_view kernel_text();

/// Whether each work-group waits to shade together: see kernels/integrator/turns.cl.
bool shades_together(const Device& device, const Features& features, bool exact);

/// EQUILUX_KERNEL_OPTIONS adds to the compiler's options, and makes the compiler's log appear.
ProgramRecipe program_recipe(const Device& device, const Features& features, bool exact = false);

/// Loads the program from the cache, or compiles it and adds it there.
cl::Program build_program(const cl::Context& context, DeviceHandle device, const ProgramRecipe& recipe);

}  // namespace equilux
