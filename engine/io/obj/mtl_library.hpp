#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/io/import.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

/// A statement such as map_Kd.
struct MtlMap {
    std::string file;  ///< Empty if there is no such statement.
    Float2 offset{0, 0};
    Float2 scale{1, 1};
    float bump_multiplier = 1;
    bool clamp = false;
};

/// One `newmtl` of an MTL file, as it is written.
struct MtlDefinition {
    std::string name;
    std::filesystem::path library;
    bool from_blender = false;

    std::optional<Rgb> ambient, diffuse, specular, emission, filter;
    std::optional<float> exponent, index, dissolve, transparency, illumination;
    std::optional<float> roughness, metallic, sheen, clearcoat, clearcoat_roughness, anisotropy,
        anisotropy_turns;
    MtlMap diffuse_map, specular_map, emission_map, exponent_map, roughness_map, metallic_map, opacity_map;
    MtlMap bump_map, normal_map, displacement_map;
};

/// A line that cannot be used gets a warning. Throws InputError for decimal commas, which spoil every line.
std::vector<MtlDefinition> read_mtl_library(const std::filesystem::path& path, Import& import);

/// Warns that the line is skipped for the word just read, unless that word is in `seen` already.
void warn_of_unknown_line(Import& import, const TextLines& lines, std::set<std::string>& seen);

/// Appends a material for each of `names`, and their images. `libraries` has the rest of each `mtllib` line.
/// Whatever is missing gets a warning.
void read_mtl_materials(const std::vector<std::string>& libraries, const std::vector<std::string>& names,
                        Import& import, Model& model);

}  // namespace equilux
