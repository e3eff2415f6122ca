#include "tests/kernels/builds.hpp"

#include <sstream>
#include <stdexcept>

#include <fmt/core.h>

#include "engine/backends/devices.hpp"
#include "engine/io/scn/scn_reader.hpp"

namespace equilux::test {

ProgramRecipe Build::recipe(const Features& features) const {
    Device target = device;
    if (as_for_gpu) target.info.type = DeviceType::Gpu;
    ProgramRecipe result = program_recipe(target, {features});
    for (const auto& [signature, call] : faults) {
        const std::string function = " " + signature.substr(0, signature.find('(') + 1);
        std::size_t start = result.source.find(function);
        // Comments mention it with no parameters.
        while (start != std::string::npos && result.source[start + function.size()] == ')')
            start = result.source.find(function, start + 1);
        const std::size_t end = result.source.find("\n}\n", start);
        if (end == std::string::npos) throw std::runtime_error("the kernels do not define " + signature);
        result.source.insert(end + 3, fmt::format("#define {} {}\n", signature, call));
    }
    return result;
}

std::string without_kernels(const std::string& source) {
    return source.substr(0, source.find(R"(#line 1 "render.cl")"));
}

const std::vector<Build>& native_builds() {
    static const std::vector<Build> builds = [] {
        std::vector<Build> found;
        for (const Device& device : find_devices({.cpu_parts = 1})) {
            if (device.exclusion.empty()) found.push_back({device.info.id, device});
        }
        if (found.empty()) throw std::runtime_error("no usable device");
        return found;
    }();
    return builds;
}

const std::vector<Build>& all_builds() {
    static const std::vector<Build> builds = [] {
        std::vector<Build> found = native_builds();
        Device first = found.front().device;
        first.lanes = 1;
        if (first.info.type == DeviceType::Cpu) found.push_back({first.info.id + " as a GPU", first, true});
        return found;
    }();
    return builds;
}

Scene scene_from(const std::string& scn_text) {
    std::istringstream input(scn_text);
    return read_scn(input, "test.scn").scene;
}

}  // namespace equilux::test
