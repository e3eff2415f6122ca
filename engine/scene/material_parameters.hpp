#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/scene/material.hpp"

namespace equilux {

/// One line of MATERIAL_PARAMETERS, for code that treats them all alike.
struct MaterialParameter {
    /// In the order of `member`'s alternatives.
    enum class Kind { Colour, Number, Switch, Mode, Program };

    std::string_view name;
    std::string_view meaning;  ///< For messages: "the roughness".
    double least, most;
    std::variant<Rgb MeshMaterial::*, float MeshMaterial::*, bool MeshMaterial::*, AlphaMode MeshMaterial::*,
                 MaterialProgram MeshMaterial::*>
        member;

    Kind kind() const { return static_cast<Kind>(member.index()); }
    /// What its values are called, from 0. Empty for a colour, a number or a switch.
    std::vector<std::string> words() const;
    /// Three numbers for a colour, and one for the rest. A switch is 0 or 1.
    std::vector<float> get(const MeshMaterial& material) const;
    bool is_default(const MeshMaterial& material) const;
    /// Throws InputError, and changes nothing, if the count or a value is wrong. One number makes a grey. An
    /// opacity under 1 turns an opaque material into a blended one.
    void set(MeshMaterial& material, std::span<const float> values) const;
};

/// Which of an image's channels a map reads. Only Srgb is encoded.
enum class MapChannels { Red, Green, Blue, Alpha, Linear, Srgb };

/// One line of MATERIAL_MAPS.
struct MaterialMap {
    std::string_view name;
    MapChannels channels;
    Texture MeshMaterial::* member;

    /// Lets a new texture show as it is, rather than times a default such as the emission's 0.
    void make_way(MeshMaterial& material) const;
};

std::span<const MaterialParameter> material_parameters();
std::span<const MaterialMap> material_maps();

/// "color" may stand for "colour", and a hyphen for an underscore. Null if there is none of that name.
const MaterialParameter* find_material_parameter(std::string_view name);

/// The same, but they throw an InputError that lists the names.
const MaterialParameter& material_parameter(std::string_view name);
const MaterialMap& material_map(std::string_view name);

}  // namespace equilux
