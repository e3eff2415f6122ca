#include "engine/options/light_groups.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/error.hpp"
#include "engine/options/values.hpp"
#include "engine/scene/names.hpp"

namespace equilux {

namespace {

/// Whether the member is one of so many things of that kind.
bool add_numbered(const std::string& member, const std::string& kind, std::size_t count,
                  std::vector<std::size_t>& numbers) {
    if (!member.starts_with(kind + ' ') || count == 0) return false;
    numbers.push_back(parse_whole(member.substr(kind.size() + 1), 0, count - 1));
    return true;
}

}  // namespace

void add_to_light_group(Scene& scene, const std::string& group, const std::string& member) try {
    LightGroup& lights = scene.light_groups[group];
    std::vector<std::string> names = SceneObjects(scene.models).names;
    if (std::ranges::count(names, member) > 0) {
        lights.objects.push_back(member);
    } else if (member == "environment") {
        lights.has_environment = true;
    } else if (!add_numbered(member, "lamp", scene.lamps.size(), lights.lamps) &&
               !add_numbered(member, "sphere", scene.spheres.size(), lights.spheres)) {
        constexpr std::size_t most_listed = 20;
        if (names.size() > most_listed) {
            names.resize(most_listed);
            names.emplace_back("another object");
        }
        if (!scene.lamps.empty()) names.emplace_back("lamp N");
        if (!scene.spheres.empty()) names.emplace_back("sphere N");
        names.emplace_back("environment");
        throw InputError(fmt::format("found '{}', expected one of {}", member, fmt::join(names, ", ")));
    }
} catch (const InputError& error) {
    throw InputError(fmt::format("--light-group: {}", error.what()));
}

}  // namespace equilux
