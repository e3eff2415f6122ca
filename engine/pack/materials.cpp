#include "engine/pack/materials.hpp"

#include <limits>

#include "engine/base/error.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

static_assert(static_cast<int>(Wrap::Mirror) == kernel::WRAP_MIRROR &&
              static_cast<int>(Wrap::Clamp) == kernel::WRAP_CLAMP);
static_assert(static_cast<int>(AlphaMode::Mask) == kernel::ALPHA_MASK &&
              static_cast<int>(AlphaMode::Blend) == kernel::ALPHA_BLEND);

const std::array<float, 256>& srgb_levels() {
    static const auto levels = [] {
        std::array<float, 256> all{};
        for (std::size_t byte = 0; byte < all.size(); ++byte)
            all[byte] = decode_srgb(static_cast<float>(byte) / 255);
        return all;
    }();
    return levels;
}

double mean_level(const TextureImage& image, PackedImages& images) {
    if (images.mean_levels.contains(&image)) return images.mean_levels[&image];
    const auto& levels = srgb_levels();
    double sum = 0;
    for (const auto& texel : image.texels) sum += levels[texel[0]] + levels[texel[1]] + levels[texel[2]];
    return images.mean_levels[&image] = sum / (3 * static_cast<double>(image.texels.size()));
}

}  // namespace

kernel::Texture MaterialPacker::pack_texture(const Texture& texture, const TextureImage& image) {
    if (tables_.texels.empty()) append(tables_.texels, srgb_levels());
    const std::size_t used = 4 * tables_.texels.size();
    const auto [place, is_new] = images_.first_texels.emplace(&image, static_cast<kernel::uint>(used));
    if (is_new && used + image.texels.size() > std::numeric_limits<kernel::uint>::max()) {
        throw InputError("the scene's textures are over the limit of 2^32 texels in all");
    }
    if (is_new) append_all(tables_.texels, std::span(image.texels));
    const auto in_its_set = [&](Float3 row) {
        return texture.uv_set == 0 ? kernel::float4{row[0], row[1], 0, 0}
                                   : kernel::float4{0, 0, row[0], row[1]};
    };
    return {in_its_set(texture.u_row),
            in_its_set(texture.v_row),
            texture.u_row[2],
            texture.v_row[2],
            place->second,
            image.width,
            image.height,
            static_cast<int>(texture.wrap_u),
            static_cast<int>(texture.wrap_v),
            texture.nearest ? 1 : 0};
}

std::uint32_t MaterialPacker::add(const MeshMaterial& material, const Model& model) {
    // With no bending, a rough refraction has no halfway vector; it is then the same as a thin sheet.
    const bool bends = material.solid && std::abs(material.index - 1) > 0.005F;
    kernel::Material record{
        .colour{material.colour.r, material.colour.g, material.colour.b, material.opacity},
        .emission = emission_row(material.emission, packed_),
        .blend{material.metallic, material.roughness, material.specular, material.transmission},
        .index = bends ? material.index : -material.index,
        .normal_scale = material.normal_scale,
        .alpha_cutoff = material.alpha_cutoff,
        .modes = static_cast<kernel::uint>(material.alpha_mode) << kernel::MAPS};
    const std::array<const Texture*, kernel::MAPS> maps{
        &material.colour_texture,    &material.emission_texture, &material.transmission_texture,
        &material.roughness_texture, &material.metallic_texture, &material.opacity_texture,
        &material.normal_texture,    &material.specular_texture};
    for (std::size_t map = 0; map < maps.size(); ++map) {
        if (!*maps[map]) continue;
        record.maps[map] = pack_texture(*maps[map], model.images[maps[map]->image]);
        record.modes |= 1U << map;
        packed_.features.textures = true;
    }
    const double level =
        material.emission_texture ? mean_level(model.images[material.emission_texture.image], images_) : 1;
    record.emission.w = static_cast<float>(brightness(record.emission) * level);
    packed_.features.cutouts |= material.alpha_mode != AlphaMode::Opaque;
    packed_.features.mesh_glass |= material.transmission > 0;
    return append(tables_.materials, record);
}

}  // namespace equilux
