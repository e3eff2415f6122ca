#include "tests/cli/workspace.hpp"

#include <algorithm>
#include <stdexcept>

namespace equilux::test {

Command Workspace::command(const Words& arguments, const Environment& environment) const {
    Command result = equilux_command({"render", "--size", "40x30", "--spp", "4"}, environment);
    result.words.insert(result.words.end(), arguments.begin(), arguments.end());
    result.folder = path();
    return result;
}

Outcome Workspace::render(const Words& arguments, const Environment& environment) const {
    return run(command(arguments, environment));
}

std::string Workspace::pfm(Words arguments, const Environment& environment) const {
    arguments.insert(arguments.end(), {"--devices", "cpu", "-o", "out.pfm"});
    const Outcome outcome = render(arguments, environment);
    if (outcome.code != 0) throw std::runtime_error("the render failed: " + outcome.err);
    return read_file(path() / "out.pfm");
}

Words Workspace::names() const {
    Words found;
    for (const auto& entry : std::filesystem::directory_iterator(path())) {
        found.push_back(entry.path().filename());
    }
    std::ranges::sort(found);
    return found;
}

}  // namespace equilux::test
