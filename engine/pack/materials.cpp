#include "engine/pack/materials.hpp"

#include <algorithm>
#include <cmath>

#include "engine/pack/albedo_tables.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

namespace {

static_assert(static_cast<int>(AlphaMode::Mask) == kernel::ALPHA_MASK &&
              static_cast<int>(AlphaMode::Blend) == kernel::ALPHA_BLEND);

static_assert(kernel::MAPS + 2 <= 32, "Material::modes is full");

kernel::float4 packed_value(Rgb colour) {
    return {colour.r, colour.g, colour.b, 0};
}

float packed_value(float number) {
    return number;
}

int packed_value(auto choice) {
    return static_cast<int>(choice);
}

int flag(bool condition, int value) {
    return condition ? value : 0;
}

bool is_layered(const MeshMaterial& material) {
    return material.kind == MaterialProgram::Layered;
}

MaterialKind classic_kind(const MeshMaterial& material) {
    return static_cast<MaterialKind>(static_cast<int>(material.kind) - 1);
}

bool has_glass_layer(const MeshMaterial& material) {
    return is_layered(material) && material.transmission > 0;
}

bool is_permeable(const MeshMaterial& material) {
    return is_layered(material) ? material.transmission + material.diffuse_transmission > 0
                                : has_interior(classic_kind(material));
}

/// As kernel::Material::absorption. Classic glass refracts as though in a vacuum, and so does what is inside
/// it.
kernel::float4 medium_of(const MeshMaterial& material) {
    const float index = is_layered(material) ? material.index : 1;
    if (material.attenuation_distance >= MeshMaterial{}.attenuation_distance) return {0, 0, 0, index};
    const auto rate = [&](float left) {
        return 0 - std::log(std::max(left, 1e-9F)) / material.attenuation_distance;
    };
    const auto [red, green, blue] = material.attenuation_colour;
    return {rate(red), rate(green), rate(blue), index};
}

/// Whether a lobe is narrow enough to throw caustics, and how much light it takes. A faint highlight has to
/// be sharper to matter.
int caster_flags(const MeshMaterial& material) {
    constexpr int strong = kernel::SURFACE_CASTER | kernel::SURFACE_STRONG_CASTER;
    constexpr float faint_roughness = 0.2F;
    if (material.unlit || material.shadow_catcher || !material.diffuse_visible) return 0;
    if (!is_layered(material)) {
        const MaterialKind kind = classic_kind(material);
        return kind == MaterialKind::Mirror || kind == MaterialKind::Glass ? strong : 0;
    }
    const float roughness = material.roughness_texture ? 0 : material.roughness;
    const bool is_glass =
        material.transmission > 0 && (material.transmission > 0.5F || roughness < NARROW_ROUGHNESS);
    if (is_glass) return material.solid || !is_clear(material) ? strong : kernel::SURFACE_CASTER;
    if (material.metallic > 0.2F && roughness < NARROW_ROUGHNESS) return strong;
    const bool shines = material.specular + material.metallic > 0 && roughness < faint_roughness;
    const bool coat_shines = material.clearcoat > 0 && (material.clearcoat_roughness < faint_roughness ||
                                                        material.clearcoat_roughness_texture);
    return shines || coat_shines ? kernel::SURFACE_CASTER : 0;
}

int surface_flags(const MeshMaterial& material) {
    return caster_flags(material) | flag(material.alpha_mode != AlphaMode::Opaque, kernel::SURFACE_HOLES) |
           flag(is_clear(material), kernel::SURFACE_CLEAR) |
           flag(has_glass_layer(material) && material.solid, kernel::SURFACE_SOLID) |
           flag(is_permeable(material), kernel::SURFACE_PERMEABLE) |
           flag(!material.double_sided, kernel::SURFACE_SINGLE_SIDED) |

           flag(material.shadow_catcher, kernel::SURFACE_CATCHER) |
           flag(material.holdout, kernel::SURFACE_HOLDOUT) | visibility_flags(material);
}

void add_features(const MeshMaterial& material, Features& features) {
    if (!is_layered(material)) {
        features.classic_records = true;
        add_features_of(classic_kind(material), features);
        features.media |= is_permeable(material) && brightness(medium_of(material)) > 0;
    }
    features.cutouts |= material.alpha_mode != AlphaMode::Opaque;
    features.layered_glass |= has_glass_layer(material);
    features.clear_glass |= is_clear(material);
    features.solid_glass |= has_glass_layer(material) && material.solid;
    features.catcher |= material.shadow_catcher;
    features.shadowless |= !material.casts_shadow;
    features.lobe_visibility |= !material.diffuse_visible || !material.glossy_visible ||
                                !material.transmission_visible || !material.scatter_visible;
    features.culling |= !material.double_sided || !material.camera_visible || material.shadow_catcher ||
                        !material.casts_shadow || features.lobe_visibility || material.holdout;
    features.dispersion |= has_glass_layer(material) && material.solid && material.dispersion > 0;
    features.specular_colour |= material.specular_colour != Rgb{1, 1, 1} ||
                                material.specular_colour_texture || material.glossiness_texture;
    features.clearcoat |= material.clearcoat > 0;
    features.sheen |= !material.sheen_colour.is_black();
    features.anisotropy |= material.anisotropy > 0;
    features.textures |= material.anisotropy > 0;  // for the tangents
    features.iridescence |= material.iridescence > 0;
    features.diffuse_transmission |= material.diffuse_transmission > 0;
    features.unlit |= material.unlit;
    features.height_maps |= static_cast<bool>(material.height_texture);
}

/// What of a material still counts when a graph shades it, on a black surface that has no lobes.
MeshMaterial around_graph(const MeshMaterial& material) {
    return {.specular = 0,
            .index = 1,
            .double_sided = material.double_sided,
            .camera_visible = material.camera_visible,
            .shadow_catcher = material.shadow_catcher,
            .attenuation_colour = material.attenuation_colour,
            .attenuation_distance = material.attenuation_distance,
            .casts_shadow = material.casts_shadow,
            .diffuse_visible = material.diffuse_visible,
            .glossy_visible = material.glossy_visible,
            .transmission_visible = material.transmission_visible,
            .scatter_visible = material.scatter_visible,
            .holdout = material.holdout};
}

/// Adds what lies under or behind its surface.
void add_interior(const MeshMaterial& material, kernel::Material& record, Features& features) {
    if (has_subsurface(material)) {
        const bool is_bumpy = material.graph && material.graph->traits.has_bumpy_subsurface;
        record.surface_flags |= kernel::SURFACE_SKIN | flag(is_bumpy, kernel::SURFACE_BUMPY);
        features.subsurface = true;
    }
    if (material.has_medium()) {
        record.surface_flags |= kernel::SURFACE_MEDIUM;
        features.volumes = true;
    }
    if (!material.has_no_surface()) return;
    record.surface_flags &= ~(kernel::SURFACE_CLEAR | kernel::SURFACE_CASTER | kernel::SURFACE_STRONG_CASTER |
                              kernel::SURFACE_SKIN);
    record.surface_flags |= kernel::SURFACE_ABSENT;
    record.emission = {};
}

void add_rules(const MeshMaterial& material, kernel::Material& record, PackedScene& packed) {
    const Links& links = material.links;
    record.link = links.light;
    record.shadow_link = links.shadow;
    record.unlit_by = links.unlit_by;
    record.unshadowed_for = links.unshadowed_for;
    if (material.holdout || (material.graph && material.graph->traits.has_holdout))
        packed.data.has_holdouts = 1;
    if (!material.glows()) return;
    packed.features.light_rules |=
        (record.surface_flags & kernel::SURFACE_LOBE_RULES) != 0 || links.light > 0 || links.shadow > 0;
    packed.features.culling |= links.shadow > 0;
}

int graph_flags(const MeshMaterial& material) {
    const GraphTraits& traits = material.graph->traits;
    const bool is_sheer = !material.graph->shadow_program.rows.empty();
    const bool absorbs = brightness(medium_of(material)) > 0;
    const bool casts = !traits.depends_on_path && !material.shadow_catcher && material.diffuse_visible;
    return kernel::SURFACE_GRAPH | flag(is_sheer, kernel::SURFACE_SHEER) |
           flag(is_sheer || (traits.has_smooth_glass && !traits.depends_on_path), kernel::SURFACE_CLEAR) |
           flag(traits.has_glass || (absorbs && (is_sheer || traits.is_translucent)), kernel::SURFACE_SOLID) |
           flag(traits.is_translucent, kernel::SURFACE_PERMEABLE) |
           flag(casts && traits.has_narrow_lobe, kernel::SURFACE_CASTER) |
           flag(casts && traits.has_strong_narrow_lobe, kernel::SURFACE_STRONG_CASTER);
}

}  // namespace

void add_features_of(MaterialKind kind, Features& features) {
    features.mirrors |= kind == MaterialKind::Mirror;
    features.glass |= kind == MaterialKind::Glass;
    features.translucency |= is_translucent(kind);
    features.glossy |= is_glossy(kind);
}

std::uint32_t MaterialPacker::add(const MeshMaterial& material, const Model& model) {
    if (!material.graph) packed_.features.only_graphs = false;
    kernel::Material record = record_of(material.graph ? around_graph(material) : material, model);
    if (const ShaderGraph* graph = material.graph.get()) {
        const auto [entry, is_new] = programs_.try_emplace(graph);
        const auto pack = [&](const GraphProgram& program) {
            return pack_program(program, tables_.graphs, images_, packed_, tables_);
        };
        const std::optional<Rgb>& even = graph->traits.even_emission;
        if (is_new)
            entry->second = {pack(graph->surface_program), pack(graph->shadow_program),
                             even ? 0 : pack(graph->emission_program)};
        std::tie(record.surface_program, record.shadow_program, record.emission_program) = entry->second;
        record.surface_flags |= graph_flags(material);
        packed_.features.hair |= graph->traits.has_hair;
        record.emission =
            emission_row(graph->traits.emission_needs_rays ? Rgb{} : even.value_or(Rgb{1, 1, 1}), packed_);
        record.emission.w = static_cast<float>(brightness(record.emission));
    }
    add_interior(material, record, packed_.features);
    add_rules(material, record, packed_);
    return append(tables_.materials, record);
}

kernel::Material MaterialPacker::record_of(const MeshMaterial& material, const Model& model) {
    kernel::Material record{};
#define PACK(kind, name, ...) record.name = packed_value(material.name);
    MATERIAL_PARAMETERS(PACK)
#undef PACK
    record.modes = static_cast<kernel::uint>(material.alpha_mode) << kernel::MAPS;
    record.maps[kernel::MAP_ANISOTROPY] = {.u_row{1, 0, 0, 0}, .v_row{0, 1, 0, 0}};
    const Texture* const tangents = tangent_map(material);
    for (kernel::uint map = 0; map < kernel::MAPS; ++map) {
        const Texture& texture = material.*material_maps()[map].member;
        if (&texture == tangents) record.tangent_map = map;
        if (!texture) continue;
        record.maps[map] = pack_texture(texture, model.images[texture.image], images_, packed_, tables_);
        record.modes |= 1U << map;
        packed_.features.textures = true;
    }
    record.shares_roughness_map = material.metallic_texture == material.roughness_texture ? 1 : 0;
    record.surface_flags = surface_flags(material);
    record.colour.w = material.opacity;
    record.absorption = medium_of(material);
    record.anisotropy_cosine = static_cast<float>(std::cos(radians(material.anisotropy_rotation)));
    record.anisotropy_sine = static_cast<float>(std::sin(radians(material.anisotropy_rotation)));

    record.unlit_radiance = material.unlit ? emission_row({1, 1, 1}, packed_).x : 0;
    record.emission = emission_row(material.unlit ? Rgb{} : material.emission, packed_);
    const double level = material.emission_texture
                             ? levels_of(model.images[material.emission_texture.image], images_).mean
                             : 1;
    record.emission.w = static_cast<float>(brightness(record.emission) * level);
    add_features(material, packed_.features);
    if (tables_.albedos.empty()) tables_.albedos = albedo_tables_without_graphs();
    return record;
}

const Texture* tangent_map(const MeshMaterial& material) {
    for (const Texture* map :
         {&material.normal_texture, &material.height_texture, &material.clearcoat_normal_texture}) {
        if (*map) return map;
    }
    return material.anisotropy > 0 ? &material.anisotropy_texture : nullptr;
}

int visibility_flags(const MeshMaterial& material) {
    return flag(!material.camera_visible, kernel::SURFACE_HIDDEN) |
           flag(!material.casts_shadow, kernel::SURFACE_NO_SHADOW) |
           flag(!material.diffuse_visible, kernel::SURFACE_NO_DIFFUSE) |
           flag(!material.glossy_visible, kernel::SURFACE_NO_GLOSSY) |
           flag(!material.transmission_visible, kernel::SURFACE_NO_TRANSMISSION) |
           flag(!material.scatter_visible, kernel::SURFACE_NO_SCATTER);
}

bool has_subsurface(const MeshMaterial& material) {
    if (material.graph) return material.graph->traits.has_subsurface;
    return is_layered(material) && material.subsurface > 0 && !material.subsurface_radius.is_black() &&
           !material.unlit;
}

bool is_clear(const MeshMaterial& material) {
    return has_glass_layer(material) && !material.unlit &&
           (material.roughness < DELTA_ROUGHNESS || material.roughness_texture);
}

}  // namespace equilux
