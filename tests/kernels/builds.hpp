#pragma once

#include <string>
#include <vector>

#include "engine/backends/opencl/program.hpp"

namespace equilux::test {

/// A fault planted in the kernels' text: every call of a function, after its definition, becomes `call`.
struct Fault {
    std::string signature;  ///< As a macro's, such as "axial_pdf(lobe, direction)".
    std::string call;       ///< Such as "(1.01f * axial_pdf(lobe, direction))".
};

/// One way to compile the kernels, and the device that runs them.
struct Build {
    std::string name;
    Device device;
    bool as_for_gpu = false;
    std::vector<Fault> faults;

    ProgramRecipe recipe(const Features& features) const;
};

/// The text up to the kernels themselves, which take longest to compile.
std::string without_kernels(const std::string& source);

/// Every device of this machine, as the program uses it.
const std::vector<Build>& native_builds();

/// Those, and the one-lane code that GPUs get, on the CPU if there is no GPU.
const std::vector<Build>& all_builds();

Scene scene_from(const std::string& scn_text);

}  // namespace equilux::test
