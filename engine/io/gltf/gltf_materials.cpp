#include <algorithm>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

namespace {

Float2 pair_in(const Json& object, const std::string& name, float fallback) {
    const Json::array_t& list = listed(object, name);
    if (list.size() != 2) return {fallback, fallback};
    const auto part = [&](int i) {
        return clamped(number_or(list[i], fallback), -largest_magnitude, largest_magnitude);
    };
    return {part(0), part(1)};
}

constexpr int nearest_filter = 9728, clamp_to_edge = 33071, mirrored_repeat = 33648;

Wrap wrap_mode(int code) {
    return code == clamp_to_edge ? Wrap::Clamp : code == mirrored_repeat ? Wrap::Mirror : Wrap::Repeat;
}

class MaterialReader {
public:
    MaterialReader(const GltfFile& file, SharedList<TextureImage>& images) : file_(file), images_(images) {}

    MeshMaterial read(const Json& source, std::size_t number) {
        number_ = number;
        const Json& pbr = property(source, "pbrMetallicRoughness");
        MeshMaterial material{.name = text_in(source, "name")};
        std::vector<double> colour = numbers_in(pbr, "baseColorFactor");
        colour.resize(4, 1);
        material.colour = {clamped(colour[0]), clamped(colour[1]), clamped(colour[2])};
        material.colour_texture = texture(property(pbr, "baseColorTexture"));
        material.metallic = clamped(number_in(pbr, "metallicFactor", 1));
        material.roughness = clamped(number_in(pbr, "roughnessFactor", 1));
        material.metallic_texture = material.roughness_texture =
            texture(property(pbr, "metallicRoughnessTexture"));
        const Json& normal = property(source, "normalTexture");
        material.normal_texture = texture(normal);
        material.normal_scale = clamped(number_in(normal, "scale", 1), -largest_magnitude, largest_magnitude);
        if (const std::string mode = text_in(source, "alphaMode"); mode == "MASK" || mode == "BLEND") {
            material.alpha_mode = mode == "MASK" ? AlphaMode::Mask : AlphaMode::Blend;
            material.opacity = clamped(colour[3]);
            material.alpha_cutoff = clamped(number_in(source, "alphaCutoff", 0.5), 0, 2);
            material.opacity_texture = material.colour_texture;
        }
        read_emission(source, material);
        material.double_sided = property(source, "doubleSided") == true;
        read_material_extensions(file_, source, [&](const Json& info) { return texture(info); }, material);
        return material;
    }

private:
    void read_emission(const Json& source, MeshMaterial& material) {
        std::vector<double> factor = numbers_in(source, "emissiveFactor");
        factor.resize(3);
        const double strength =
            number_in(extension(source, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
        const auto channel = [&](int i) { return clamped(factor[i] * strength, 0, largest_magnitude); };
        material.emission = {channel(0), channel(1), channel(2)};
        const Json& map = property(source, "emissiveTexture");
        material.emission_texture = texture(map);
        // The factor alone would make the whole surface glow, and not just what the map picks out.
        if (index_in(map, "index") >= 0 && !material.emission_texture) material.emission = {};
    }

    Texture texture(const Json& info) {
        const int index = index_in(info, "index");
        if (index < 0) return {};
        const Json &source = file_.at(file_.list("textures"), index, "texture"),
                   &transform = extension(info, "KHR_texture_transform");
        Texture result{.image = file_.image_of_texture(index, images_),
                       .uv_set = index_in(transform, "texCoord", index_in(info, "texCoord", 0))};
        result.transform(pair_in(transform, "offset", 0), number_in(transform, "rotation", 0),
                         pair_in(transform, "scale", 1));
        if (result.uv_set > 1) {
            file_.import().warn_about(
                "material", text_in(file_.list("materials")[number_], "name"), number_,
                fmt::format("using TEXCOORD_0 for TEXCOORD_{}: only two sets are supported", result.uv_set));
            result.uv_set = 0;
        }
        if (const int number = index_in(source, "sampler"); number >= 0) {
            const Json& sampler = file_.at(file_.list("samplers"), number, "sampler");
            result.wrap_u = wrap_mode(index_in(sampler, "wrapS"));
            result.wrap_v = wrap_mode(index_in(sampler, "wrapT"));
            if (index_in(sampler, "magFilter") == nearest_filter) result.filter = TextureFilter::Nearest;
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
    for (const Json& source : file.list("materials"))
        model.materials.push_back(reader.read(source, model.materials.size()));
    // glTF's own default is a rough white metal, which hides a model's shape under an even sky.
    model.materials.emplace_back();
}

}  // namespace equilux::gltf
