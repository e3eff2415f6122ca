#include "engine/scene/material_parameters.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace {

#define DESCRIBE(kind, name, usual, least, most, meaning) \
    MaterialParameter{#name, meaning, least, most, &MeshMaterial::name},
constexpr std::array all_parameters{MATERIAL_PARAMETERS(DESCRIBE)};
#undef DESCRIBE

#define DESCRIBE(name, constant, channels) \
    MaterialMap{#name, MapChannels::channels, &MeshMaterial::name##_texture},
constexpr std::array all_maps{MATERIAL_MAPS(DESCRIBE)};
#undef DESCRIBE

template <typename Entry>
const Entry* find_named(std::span<const Entry> entries, std::string_view name) {
    std::string spelling(name);
    std::ranges::replace(spelling, '-', '_');
    if (spelling.ends_with("color")) spelling.insert(spelling.size() - 1, "u");
    const auto found = std::ranges::find(entries, spelling, &Entry::name);
    return found == entries.end() ? nullptr : &*found;
}

template <typename Entry>
const Entry& named(std::span<const Entry> entries, std::string_view name, std::string_view what) {
    if (const Entry* found = find_named(entries, name)) return *found;
    std::string names;
    for (const Entry& entry : entries) names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
    throw InputError(fmt::format("found '{}', expected a material's {}: {}", name, what, names));
}

std::vector<float> numbers_of(Rgb colour) {
    return {colour.r, colour.g, colour.b};
}

std::vector<float> numbers_of(auto value) {
    return {static_cast<float>(value)};
}

void assign(Rgb& colour, std::span<const float> values) {
    colour = {values.front(), values[values.size() / 2], values.back()};
}

template <typename Value>
void assign(Value& value, std::span<const float> values) {
    value = static_cast<Value>(values[0]);
}

}  // namespace

bool MeshMaterial::glows() const {
    return graph ? !graph->emission_program.rows.empty() : !emission.is_black();
}

const ShaderGraph* MeshMaterial::volume_graph() const {
    return graph && !graph->volume_program.rows.empty() ? graph.get() : nullptr;
}

bool MeshMaterial::has_no_surface() const {
    return graph ? graph->traits.has_no_surface
                 : has_medium() && opacity == 0 && alpha_mode != AlphaMode::Opaque;
}

bool MeshMaterial::medium_glows() const {
    return volume_graph() != nullptr ? graph->traits.volume.glows : medium > 0 && !medium_emission.is_black();
}

bool operator==(const MeshMaterial& one, const MeshMaterial& other) {
#define SAME_VALUE(kind, name, ...) one.name == other.name&&
#define SAME_MAP(name, ...) one.name##_texture == other.name##_texture&&
    return MATERIAL_PARAMETERS(SAME_VALUE) MATERIAL_MAPS(SAME_MAP) one.graph == other.graph &&
           one.links == other.links;
#undef SAME_VALUE
#undef SAME_MAP
}

std::vector<float> MaterialParameter::get(const MeshMaterial& material) const {
    return std::visit([&](auto pointer) { return numbers_of(material.*pointer); }, member);
}

bool MaterialParameter::is_default(const MeshMaterial& material) const {
    static const MeshMaterial usual;
    return std::visit([&](auto pointer) { return material.*pointer == usual.*pointer; }, member);
}

void MaterialParameter::set(MeshMaterial& material, std::span<const float> values) const {
    if (values.size() != 1 && (values.size() != 3 || kind() != Kind::Colour)) {
        throw InputError(fmt::format("found {} numbers, expected {} for {}", values.size(),
                                     kind() == Kind::Colour ? "1 or 3" : "1", meaning));
    }
    const bool whole = kind() != Kind::Colour && kind() != Kind::Number;
    for (const float value : values) {
        const bool in_range = value >= static_cast<float>(least) && value <= static_cast<float>(most);
        if (!in_range || (whole && value != std::floor(value))) {
            throw InputError(fmt::format("found {}, expected a {}number from {:g} to {:g} for {}", value,
                                         whole ? "whole " : "", least, most, meaning));
        }
    }
    std::visit([&](auto pointer) { assign(material.*pointer, values); }, member);
    if (name == "opacity" && material.opacity < 1 && material.alpha_mode == AlphaMode::Opaque)
        material.alpha_mode = AlphaMode::Blend;
}

std::vector<std::string> MaterialParameter::words() const {
    if (kind() == Kind::Mode) return {"opaque", "mask", "blend"};
    if (kind() != Kind::Program) return {};
    return {"layered", "matte", "mirror", "glass", "translucent_matte", "glossy", "translucent_glossy"};
}

void MaterialMap::make_way(MeshMaterial& material) const {
    if (name == "opacity" && material.alpha_mode == AlphaMode::Opaque) material.alpha_mode = AlphaMode::Blend;
    const MaterialParameter* factor = find_material_parameter(name);
    if (factor != nullptr && (factor->most == 1 || factor->kind() == MaterialParameter::Kind::Colour))
        factor->set(material, std::array{1.0F});
}

std::span<const MaterialParameter> material_parameters() {
    return all_parameters;
}

std::span<const MaterialMap> material_maps() {
    return all_maps;
}

const MaterialParameter* find_material_parameter(std::string_view name) {
    return find_named(material_parameters(), name);
}

const MaterialParameter& material_parameter(std::string_view name) {
    return named(material_parameters(), name, "parameter");
}

const MaterialMap& material_map(std::string_view name) {
    return named(material_maps(), name, "map");
}

}  // namespace equilux
