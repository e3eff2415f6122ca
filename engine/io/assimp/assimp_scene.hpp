#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/mesh/polygons.hpp"

namespace equilux {

/// What is taken from Assimp's scene, as plain data that can leave the process in which Assimp runs.
struct AssimpScene {
    struct Material {
        enum Map { Colour, Emission, Bumps, Roughness, Metallic, Maps };

        Rgb colour, emission;
        float opacity = 1, roughness = 0.5F, metallic = 0;
    };

    std::vector<Polygons> meshes;
    std::vector<std::string> mesh_names;
    std::vector<Instance> instances;  ///< Upright, and in metres where the file gives a unit.
    std::vector<Material> materials;
    std::vector<std::string> material_names;
    /// Material::Maps names for each material. One that is embedded is "*" and its place in `images`.
    std::vector<std::string> map_names;
    std::vector<std::string> images;
    std::vector<std::string> warnings;
    int has_z_up = 0;

    /// Calls `visit` with the members that are not meshes.
    void with_lists(const auto& visit) {
        visit(mesh_names, instances, materials, material_names, map_names, images, warnings, has_z_up);
    }
};

/// `ending` is fbx, dae or zae. Throws std::runtime_error; a damaged file may crash it instead.
AssimpScene decode_with_assimp(std::string_view bytes, const std::string& ending);

}  // namespace equilux
