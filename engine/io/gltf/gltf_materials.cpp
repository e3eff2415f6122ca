#include <algorithm>

#include "engine/io/gltf/gltf_material_extensions.hpp"

namespace equilux {

namespace {

int index_or(const tinygltf::Value& value, int fallback) {
    return value.IsInt() ? value.GetNumberAsInt() : fallback;
}

Float2 pair_or(const tinygltf::Value& value, float fallback) {
    if (value.ArrayLen() != 2) return {fallback, fallback};
    const auto part = [&](int i) {
        return clamped(number_or(value.Get(i), fallback), -largest_magnitude, largest_magnitude);
    };
    return {part(0), part(1)};
}

Wrap wrap_mode(int code) {
    if (code == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::Clamp;
    return code == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::Mirror : Wrap::Repeat;
}

void apply_transform(const tinygltf::Value& transform, Texture& texture) {
    const Float2 offset = pair_or(property(transform, "offset"), 0);
    const Float2 scale = pair_or(property(transform, "scale"), 1);
    const double angle = number_or(property(transform, "rotation"), 0);
    texture.transform(offset, angle, scale);
    texture.uv_set = index_or(property(transform, "texCoord"), texture.uv_set);
}

class MaterialReader {
public:
    MaterialReader(const GltfFile& file, SharedList<TextureImage>& images) : file_(file), images_(images) {}

    MeshMaterial read(const tinygltf::Material& source, std::size_t number) {
        number_ = number;
        const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
        MeshMaterial material{.name = source.name};
        const std::vector<double>& colour = pbr.baseColorFactor;
        material.colour = {clamped(colour.at(0)), clamped(colour.at(1)), clamped(colour.at(2))};
        material.colour_texture = texture(pbr.baseColorTexture);
        material.metallic = clamped(pbr.metallicFactor);
        material.roughness = clamped(pbr.roughnessFactor);
        material.metallic_texture = material.roughness_texture = texture(pbr.metallicRoughnessTexture);
        material.normal_texture = texture(source.normalTexture);
        material.normal_scale = clamped(source.normalTexture.scale, -largest_magnitude, largest_magnitude);
        if (source.alphaMode == "MASK" || source.alphaMode == "BLEND") {
            material.alpha_mode = source.alphaMode == "MASK" ? AlphaMode::Mask : AlphaMode::Blend;
            material.opacity = clamped(colour.at(3));
            material.alpha_cutoff = clamped(source.alphaCutoff, 0, 2);
            material.opacity_texture = material.colour_texture;
        }
        read_emission(source, material);
        material.double_sided = source.doubleSided;
        read_material_extensions(
            file_, source, [&](const tinygltf::Value& info) { return listed_texture(info); }, material);
        return material;
    }

private:
    void read_emission(const tinygltf::Material& source, MeshMaterial& material) {
        const std::vector<double>& factor = source.emissiveFactor;
        if (factor.size() != 3) return;
        const double strength = number_or(
            property(extension(source.extensions, "KHR_materials_emissive_strength"), "emissiveStrength"), 1);
        const auto channel = [&](int i) { return clamped(factor[i] * strength, 0, largest_magnitude); };
        material.emission = {channel(0), channel(1), channel(2)};
        material.emission_texture = texture(source.emissiveTexture);
        // The factor alone would make the whole surface glow, and not just what the map picks out.
        if (source.emissiveTexture.index >= 0 && !material.emission_texture) material.emission = {};
    }

    Texture listed_texture(const tinygltf::Value& info) {
        return texture(index_or(property(info, "index"), -1), index_or(property(info, "texCoord"), 0),
                       property(property(info, "extensions"), "KHR_texture_transform"));
    }

    template <typename Info>
    Texture texture(const Info& info) {
        return texture(info.index, info.texCoord, extension(info.extensions, "KHR_texture_transform"));
    }

    Texture texture(int index, int uv_set, const tinygltf::Value& transform) {
        if (index < 0) return {};
        const tinygltf::Texture& source = file_.at(file_.document().textures, index, "texture");
        Texture result{.image = file_.image_of_texture(index, images_), .uv_set = uv_set};
        apply_transform(transform, result);
        if (result.uv_set != 0 && result.uv_set != 1) {
            file_.import().warn_about(
                "material", file_.document().materials[number_].name, number_,
                fmt::format("using TEXCOORD_0 for TEXCOORD_{}: only two sets are supported", result.uv_set));
            result.uv_set = 0;
        }
        if (source.sampler >= 0) {
            const tinygltf::Sampler& sampler = file_.at(file_.document().samplers, source.sampler, "sampler");
            result.wrap_u = wrap_mode(sampler.wrapS);
            result.wrap_v = wrap_mode(sampler.wrapT);
            result.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
        }
        return result;
    }

    const GltfFile& file_;
    SharedList<TextureImage>& images_;
    std::size_t number_ = 0;  // of the material being read, for warnings
};

}  // namespace

void read_gltf_materials(const GltfFile& file, Model& model) {
    MaterialReader reader(file, model.images);
    for (const tinygltf::Material& source : file.document().materials)
        model.materials.push_back(reader.read(source, model.materials.size()));
    // glTF's own default is a rough white metal, which hides a model's shape under an even sky.
    model.materials.emplace_back();
}

}  // namespace equilux
