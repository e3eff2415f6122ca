#include "engine/io/obj/mtl_factors.hpp"

#include <algorithm>
#include <cmath>

#include "engine/io/images/recoding.hpp"

namespace equilux {

namespace {

Rgb to_rgb(const std::optional<Rgb>& stated, double most = 1) {
    const Rgb colour = stated.value_or(Rgb{});
    return {clamped(colour.r, 0, most), clamped(colour.g, 0, most), clamped(colour.b, 0, most)};
}

float brightest(Rgb colour) {
    return std::max({colour.r, colour.g, colour.b});
}

bool has_model(const MtlDefinition& source, std::initializer_list<float> models) {
    return std::ranges::find(models, std::trunc(source.illumination.value_or(0))) != models.end();
}

float opacity_of(const MtlDefinition& source) {
    return clamped(source.dissolve.value_or(1 - source.transparency.value_or(0)));
}

bool is_nearly_black(const MtlDefinition& source) {
    return brightest(to_rgb(source.diffuse)) < 0.1F && source.diffuse_map.file.empty();
}

/// Maya writes illum 4 for opaque materials too.
bool is_glass(const MtlDefinition& source) {
    return has_model(source, {6, 7}) || (has_model(source, {4}) && opacity_of(source) < 1);
}

bool is_metal(const MtlDefinition& source) {
    return has_model(source, {3, 5}) ||
           (is_nearly_black(source) && brightest(to_rgb(source.specular)) > 0.5F);
}

/// Blender's exporter writes its own material into MTL's fields, by rules that can be undone.
void undo_blender_export(const MtlDefinition& source, MeshMaterial& material) {
    if (!source.roughness) material.roughness = 1 - std::sqrt(clamped(source.exponent.value_or(1) / 1000));
    if (source.metallic.value_or(0) == 0 && has_model(source, {3, 6}))
        material.metallic = to_rgb(source.ambient).r;
    material.transmission = to_rgb(source.filter).r;
}

void make_glass(const MtlDefinition& source, MeshMaterial& material) {
    material.transmission = material.specular = material.opacity = 1;
    if (is_nearly_black(source)) material.colour = {1, 1, 1};
}

void apply_illumination_model(const MtlDefinition& source, MeshMaterial& material) {
    if (is_glass(source)) {
        make_glass(source, material);
    } else if (is_metal(source) && material.metallic == 0) {
        material.metallic = 1;
    }
}

/// Tf is the colour that glass lets through. Exporters write white or black where they mean nothing by it.
void apply_filter(const MtlDefinition& source, MeshMaterial& material) {
    const Rgb filter = to_rgb(source.filter);
    if (filter.is_black() || filter == Rgb{1, 1, 1} || !has_model(source, {4, 6, 7, 9})) return;
    make_glass(source, material);
    material.metallic = clamped(source.metallic.value_or(0));
    material.colour = filter;
}

void apply_layers(const MtlDefinition& source, MeshMaterial& material) {
    const float sheen = clamped(source.sheen.value_or(0));
    material.sheen_colour = {sheen, sheen, sheen};
    if (sheen > 0) material.sheen_roughness = 0.5F;
    material.clearcoat = clamped(source.clearcoat.value_or(0));
    material.clearcoat_roughness = clamped(source.clearcoat_roughness.value_or(0));
    material.anisotropy = clamped(source.anisotropy.value_or(0));
    material.anisotropy_rotation = 360 * clamped(source.anisotropy_turns.value_or(0));
}

}  // namespace

float phong_roughness(float exponent) {
    // GGX's alpha is the roughness squared, and the widths match at alpha^2 = 2 / (exponent + 2).
    return std::pow(2 / (std::max(exponent, 0.0F) + 2), 0.25F);
}

float specular_weight(float ks) {
    return clamped(2 * ks);
}

bool takes_colour_from_ks(const MtlDefinition& source) {
    return !source.from_blender && !is_glass(source) && is_metal(source) && is_nearly_black(source);
}

MeshMaterial mtl_factors(const MtlDefinition& source) {
    MeshMaterial material;
    material.name = source.name;
    material.colour = to_rgb(takes_colour_from_ks(source) ? source.specular : source.diffuse);
    material.emission = to_rgb(source.emission, largest_magnitude);
    // Exporters that write Pr may leave Ks out.
    const float specular = brightest(to_rgb(source.specular));
    material.specular =
        specular == 0 && source.roughness && !source.from_blender ? 1 : specular_weight(specular);
    material.roughness =
        source.roughness ? clamped(*source.roughness) : phong_roughness(source.exponent.value_or(1));
    material.metallic = clamped(source.metallic.value_or(0));
    material.opacity = opacity_of(source);
    if (source.index > 1.0F) material.index = *source.index;
    (source.from_blender ? undo_blender_export : apply_illumination_model)(source, material);
    if (!source.from_blender) apply_filter(source, material);
    if (!source.diffuse && source.diffuse_map.file.empty() && material.colour.is_black() &&
        material.emission.is_black())
        material.colour = MeshMaterial{}.colour;
    apply_layers(source, material);
    if (material.opacity < 1) material.alpha_mode = AlphaMode::Blend;
    return material;
}

int RecodedImages::specular_image(int image, float factor) {
    return recoded(image, "specular", factor, alpha, [&](auto texel) {
        const auto brightest = static_cast<float>(std::max({texel[0], texel[1], texel[2]}));
        return 255 * specular_weight(factor * brightest / 255);
    });
}

}  // namespace equilux
