#include "engine/system/posix/control_groups.hpp"

#include <fstream>

namespace equilux::os {

namespace fs = std::filesystem;

std::vector<ControlGroup> control_groups(const fs::path& root, const std::string& controller) {
    std::vector<ControlGroup> groups;
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                            std::getline(lines, controllers, ':') &&
                                            std::getline(lines, path);) {
        ControlGroup group{root / "sys/fs/cgroup"};
        if (!controllers.empty()) {
            if ((',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
            group = {group.folder / controller, 1};
        }
        groups.push_back(group);
        for (const fs::path& name : fs::path(path).relative_path())
            groups.push_back({group.folder /= name, group.version});
    }
    return groups;
}

}  // namespace equilux::os
