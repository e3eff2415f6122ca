#include "engine/pack/features.hpp"

#include <utility>

#include <fmt/core.h>

namespace equilux {

std::string Features::definitions() const {
    // engine/opencl/verify/host_tracer.cpp defines the same names.
    const std::pair<const char*, int> values[] = {
        {"WALL_COUNT", walls},
        {"LISTED_COUNT", listed},
        {"LONE_LIGHT", lone_light},
        {"CAUSTIC_TARGETS", caustic_targets},
        {"CHANNELS", channels},
        {"STACK_SIZE", instances ? kernel::STACK_LIMIT : kernel::STACK_LIMIT / 2},
        {"HAS_BVH", bvh()},
        {"HAS_SPHERES", spheres()},
        {"HAS_LEAF_SPHERES", leaf_spheres},
        {"HAS_MIRRORS", mirrors},
        {"HAS_GLASS", glass},
        {"HAS_TRANSLUCENCY", translucency},
        {"HAS_GLOSSY", glossy},
        {"HAS_MEDIA", media},
        {"HAS_TRIANGLES", triangles},
        {"HAS_INSTANCES", instances},
        {"HAS_TEXTURES", textures},
        {"HAS_CUTOUTS", cutouts},
        {"HAS_MESH_GLASS", mesh_glass},
        {"HAS_EMISSIVE_TRIANGLES", emissive_triangles},
        {"HAS_LAMPS", lamps},
        {"HAS_SKY", sky},
        {"HAS_SKY_MAP", sky_map},
        {"HAS_LENS", lens},
    };
    std::string text;
    for (const auto& [name, value] : values) text += fmt::format(" -D{}={}", name, value);
    return text;
}

}  // namespace equilux
