#include "engine/io/gltf/gltf_file.hpp"

#include <string>

namespace equilux::gltf {

namespace {

/// glTF writes an infinite index as 0. This one reflects nearly everything.
constexpr double greatest_index = 1000;

/// One extension of a material. If the material lacks it, every property has its default.
class Extension {
public:
    Extension(const Json& source, const std::string& name, const TextureReader& read_texture)
        : object_(extension(source, "KHR_materials_" + name)), read_texture_(read_texture) {}

    explicit operator bool() const { return object_.is_object(); }

    float number(const std::string& name, double usual, double least = 0, double most = 1) const {
        return clamped(number_or(property(object_, name), usual), least, most);
    }

    /// One number of a list.
    float part(const std::string& name, std::size_t index, double usual, double most = 1) const {
        const Json::array_t& list = listed(object_, name);
        return clamped(index < list.size() ? number_or(list[index], usual) : usual, 0, most);
    }

    Rgb colour(const std::string& name, double usual, double most = 1) const {
        return {part(name, 0, usual, most), part(name, 1, usual, most), part(name, 2, usual, most)};
    }

    Texture texture(const std::string& name) const { return read_texture_(property(object_, name)); }

    float normal_scale(const std::string& name) const {
        return clamped(number_or(property(property(object_, name), "scale"), 1), -largest_magnitude,
                       largest_magnitude);
    }

private:
    const Json& object_;
    const TextureReader& read_texture_;
};

void read_volume(const Extension& volume, bool from_blender, MeshMaterial& material) {
    // Blender's glass always refracts, but its exporter says so only if a special node is added.
    material.solid = volume.number("thicknessFactor", from_blender ? 1 : 0) > 0;
    const float distance = volume.number("attenuationDistance", 0, 0, largest_magnitude);
    if (distance == 0 || !material.solid) return;
    material.attenuation_distance = std::max(distance, static_cast<float>(smallest_magnitude));
    material.attenuation_colour = volume.colour("attenuationColor", 1);
}

void read_clearcoat(const Extension& coat, MeshMaterial& material) {
    material.clearcoat = coat.number("clearcoatFactor", 0);
    material.clearcoat_texture = coat.texture("clearcoatTexture");
    material.clearcoat_roughness = coat.number("clearcoatRoughnessFactor", 0);
    material.clearcoat_roughness_texture = coat.texture("clearcoatRoughnessTexture");
    material.clearcoat_normal_texture = coat.texture("clearcoatNormalTexture");
    material.clearcoat_normal_scale = coat.normal_scale("clearcoatNormalTexture");
}

void read_iridescence(const Extension& film, MeshMaterial& material) {
    constexpr double thickest = 1e6;
    material.iridescence = film.number("iridescenceFactor", 0);
    material.iridescence_texture = film.texture("iridescenceTexture");
    material.iridescence_index = film.number("iridescenceIor", 1.3, 1, greatest_index);
    material.iridescence_least_thickness = film.number("iridescenceThicknessMinimum", 100, 0, thickest);
    material.iridescence_thickness = film.number("iridescenceThicknessMaximum", 400, 0, thickest);
    material.iridescence_thickness_texture = film.texture("iridescenceThicknessTexture");
}

/// The older model is a non-metal of infinite index, whose specular colour is then its head-on reflectance.
void read_specular_glossiness(const Extension& older, MeshMaterial& material) {
    material.colour = older.colour("diffuseFactor", 1);
    material.colour_texture = older.texture("diffuseTexture");
    if (material.alpha_mode != AlphaMode::Opaque) {
        material.opacity = older.part("diffuseFactor", 3, 1);
        material.opacity_texture = material.colour_texture;
    }
    material.metallic = 0;
    material.metallic_texture = material.roughness_texture = {};
    material.index = greatest_index;
    material.specular_colour = older.colour("specularFactor", 1);
    material.roughness = 1 - older.number("glossinessFactor", 1);
    material.specular_colour_texture = material.glossiness_texture =
        older.texture("specularGlossinessTexture");
}

}  // namespace

void read_material_extensions(const GltfFile& file, const Json& source, const TextureReader& read_texture,
                              MeshMaterial& material) {
    const auto named = [&](const std::string& name) { return Extension(source, name, read_texture); };
    material.unlit = static_cast<bool>(named("unlit"));

    const Extension transmission = named("transmission");
    material.transmission = transmission.number("transmissionFactor", 0);
    material.transmission_texture = transmission.texture("transmissionTexture");
    const double index = named("ior").number("ior", 1.5, 0, greatest_index);
    material.index = clamped(index == 0 ? greatest_index : index, 1, greatest_index);
    read_volume(named("volume"), file.generator().find("Blender") != std::string::npos, material);
    material.dispersion = named("dispersion").number("dispersion", 0, 0, 1000);

    const Extension specular = named("specular");
    material.specular = specular.number("specularFactor", 1);
    material.specular_texture = specular.texture("specularTexture");
    material.specular_colour = specular.colour("specularColorFactor", 1, largest_magnitude);
    material.specular_colour_texture = specular.texture("specularColorTexture");

    const Extension sheen = named("sheen");
    material.sheen_colour = sheen.colour("sheenColorFactor", 0);
    material.sheen_colour_texture = sheen.texture("sheenColorTexture");
    material.sheen_roughness = sheen.number("sheenRoughnessFactor", 0);
    material.sheen_roughness_texture = sheen.texture("sheenRoughnessTexture");

    const Extension anisotropy = named("anisotropy");
    material.anisotropy = anisotropy.number("anisotropyStrength", 0);
    material.anisotropy_rotation =
        static_cast<float>(degrees(anisotropy.number("anisotropyRotation", 0, -1e9, 1e9)));
    material.anisotropy_texture = anisotropy.texture("anisotropyTexture");

    const Extension translucency = named("diffuse_transmission");
    material.diffuse_transmission = translucency.number("diffuseTransmissionFactor", 0);
    material.diffuse_transmission_texture = translucency.texture("diffuseTransmissionTexture");
    material.diffuse_transmission_colour = translucency.colour("diffuseTransmissionColorFactor", 1);
    material.diffuse_transmission_colour_texture = translucency.texture("diffuseTransmissionColorTexture");

    read_clearcoat(named("clearcoat"), material);
    read_iridescence(named("iridescence"), material);
    if (const Extension older = named("pbrSpecularGlossiness")) read_specular_glossiness(older, material);
}

}  // namespace equilux::gltf
