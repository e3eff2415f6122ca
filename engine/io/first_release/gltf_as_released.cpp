#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "engine/io/first_release/first_release.hpp"
#include "engine/io/gltf/gltf_file.hpp"
#include "engine/scene/framing.hpp"

namespace equilux::first_release {

namespace {

Vec3 triple(const std::vector<double>& numbers, Vec3 absent, std::size_t at = 0) {
    return numbers.size() < at + 3 ? absent : Vec3{numbers[at], numbers[at + 1], numbers[at + 2]};
}

Rgb to_rgb(Vec3 values, double most) {
    return {clamped(values.x, 0, most), clamped(values.y, 0, most), clamped(values.z, 0, most)};
}

int integer(const tinygltf::Value& object, const std::string& name, int absent) {
    return property(object, name).IsInt() ? property(object, name).GetNumberAsInt() : absent;
}

Transform transform_of(const tinygltf::Node& node) {
    if (node.matrix.size() == 16) {
        return {triple(node.matrix, {}, 0), triple(node.matrix, {}, 4), triple(node.matrix, {}, 8),
                triple(node.matrix, {}, 12)};
    }
    return Transform::compose(triple(node.scale, {1, 1, 1}), triple(node.rotation, {}),
                              node.rotation.size() == 4 ? node.rotation[3] : 1, triple(node.translation, {}));
}

class Reader {
public:
    explicit Reader(Import& import) : file_(import), document_(file_.document()) {}

    Model read() && {
        for (const tinygltf::Material& source : document_.materials)
            model_.materials.push_back(material(source));
        model_.materials.emplace_back();
        std::vector<std::pair<int, Transform>> pending;
        for (const int root : roots()) pending.emplace_back(root, Transform{});
        // No more nodes are visited than there are, even if they form a cycle.
        for (std::size_t next = 0; next < std::min(pending.size(), document_.nodes.size()); ++next) {
            const tinygltf::Node& node = file_.at(document_.nodes, pending[next].first, "node");
            const Transform place = pending[next].second * transform_of(node);
            if (place.is_invertible()) add_contents(node, place);
            for (const int child : node.children) pending.emplace_back(child, place);
        }
        if (!model_.instances.empty()) aim_cameras(model_bounds(model_));
        return std::move(model_);
    }

private:
    std::set<int> roots() const {
        std::set<int> nodes;
        if (document_.scenes.empty()) {
            for (int node = 0; node < std::ssize(document_.nodes); ++node) nodes.insert(node);
        } else {
            const auto& listed =
                file_.at(document_.scenes, std::max(document_.defaultScene, 0), "scene").nodes;
            nodes.insert(listed.begin(), listed.end());
        }
        for (const tinygltf::Node& node : document_.nodes) {
            for (const int child : node.children) nodes.erase(child);
        }
        return nodes;
    }

    void add_contents(const tinygltf::Node& node, const Transform& place) {
        if (node.mesh >= 0) {
            const auto [entry, is_new] = meshes_.try_emplace(node.mesh, -1);
            Mesh mesh = is_new ? read_gltf_mesh(file_, node.mesh, triangle_count_) : Mesh{};
            if (!mesh.triangles.empty()) {
                entry->second = static_cast<int>(model_.meshes.size());
                model_.meshes.push_back(std::move(mesh));
            }
            if (entry->second >= 0)
                model_.instances.push_back({static_cast<std::uint32_t>(entry->second), place});
        }
        if (node.camera >= 0) add_camera(node, place);
        const int light = integer(extension(node.extensions, "KHR_lights_punctual"), "light", -1);
        if (light >= 0) add_light(file_.at(document_.lights, light, "light"), place);
    }

    void add_camera(const tinygltf::Node& node, const Transform& place) {
        const tinygltf::Camera& source = file_.at(document_.cameras, node.camera, "camera");
        Camera camera{.eye = place.origin, .target = place.origin - unit(place.z), .ray_start = 0};
        if (std::abs(unit(place.x).y) >= 1e-6 || unit(place.y).y <= 1e-3) camera.up = unit(place.y);
        if (source.type != "orthographic") {
            camera.field_of_view = degrees(source.perspective.yfov);
        } else {
            camera.orthographic_height = 2 * std::abs(source.orthographic.ymag);
            camera.projection = Projection::Orthographic;
        }
        model_.cameras.push_back({node.name.empty() ? source.name : node.name, camera});
    }

    void aim_cameras(const Bounds& box) {
        for (NamedCamera& named : model_.cameras) {
            Camera& camera = named.camera;
            const Vec3 forward = camera.target - camera.eye;
            const double distance =
                std::max(dot(box.centre() - camera.eye, forward), length(box.high - box.low) / 8);
            if (distance > 0) camera.target = camera.eye + forward * distance;
        }
    }

    void add_light(const tinygltf::Light& source, const Transform& place) {
        SceneLamp& light = model_.lights.emplace_back();
        light.intensity =
            to_rgb(triple(source.color, {1, 1, 1}) * (source.intensity / (file_.from_blender() ? 683 : 1)),
                   largest_magnitude);
        light.position = place.origin;
        light.direction = unit(place.z) * -1;
        if (source.type == "directional") light.kind = LampKind::Sun;
        if (source.type != "spot") return;
        light.kind = LampKind::Spot;
        light.outer_angle = clamped(source.spot.outerConeAngle, 0, radians(90));
        light.inner_angle = clamped(source.spot.innerConeAngle, 0, light.outer_angle);
    }

    /// Images are numbered in the order of the calls of texture().
    MeshMaterial material(const tinygltf::Material& source) {
        const auto number = [&](const std::string& name, const std::string& key, double absent) {
            return number_or(property(extension(source.extensions, "KHR_materials_" + name), key), absent);
        };
        const auto core = [&](const auto& info) {
            return texture(info.index, info.texCoord, extension(info.extensions, "KHR_texture_transform"));
        };
        const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
        MeshMaterial result;
        result.colour = to_rgb(triple(pbr.baseColorFactor, {}), 1);
        result.metallic = clamped(pbr.metallicFactor);
        result.roughness = clamped(pbr.roughnessFactor);
        result.normal_scale = clamped(source.normalTexture.scale, -largest_magnitude, largest_magnitude);
        result.transmission = clamped(number("transmission", "transmissionFactor", 0));
        result.index = number("ior", "ior", 1.5) == 0 ? 1000 : clamped(number("ior", "ior", 1.5), 1, 1000);
        result.solid = number("volume", "thicknessFactor", file_.from_blender() ? 1 : 0) > 0;
        result.colour_texture = core(pbr.baseColorTexture);
        result.metallic_texture = result.roughness_texture = core(pbr.metallicRoughnessTexture);
        result.normal_texture = core(source.normalTexture);
        if (source.alphaMode == "BLEND" || source.alphaMode == "MASK") {
            result.alpha_mode = source.alphaMode == "BLEND" ? AlphaMode::Blend : AlphaMode::Mask;
            result.opacity_texture = result.colour_texture;
            result.opacity = clamped(pbr.baseColorFactor.at(3));
            result.alpha_cutoff = clamped(source.alphaCutoff, 0, 2);
        }
        if (source.emissiveFactor.size() == 3) {
            result.emission =
                to_rgb(triple(source.emissiveFactor, {}) * number("emissive_strength", "emissiveStrength", 1),
                       largest_magnitude);
            result.emission_texture = core(source.emissiveTexture);
        }
        const tinygltf::Value& info =
            property(extension(source.extensions, "KHR_materials_transmission"), "transmissionTexture");
        result.transmission_texture =
            texture(integer(info, "index", -1), integer(info, "texCoord", 0),
                    property(property(info, "extensions"), "KHR_texture_transform"));
        return result;
    }

    Texture texture(int index, int uv_set, const tinygltf::Value& transform) {
        if (index < 0 || file_.at(document_.textures, index, "texture").source < 0) return {};
        const tinygltf::Texture& source = document_.textures[index];
        const auto [image, is_new] = images_.try_emplace(source.source);
        if (is_new) image->second = image_set_.add(file_.image_source(source.source), model_.images);
        const auto part = [&](const char* name, int axis, float absent) {
            const tinygltf::Value& pair = property(transform, name);
            return pair.ArrayLen() != 2
                       ? absent
                       : clamped(number_or(pair.Get(axis), absent), -largest_magnitude, largest_magnitude);
        };
        const double angle = number_or(property(transform, "rotation"), 0);
        const auto cosine = static_cast<float>(std::cos(angle)), sine = static_cast<float>(std::sin(angle));
        Texture result{image->second,
                       integer(transform, "texCoord", uv_set) == 1 ? 1 : 0,
                       {cosine * part("scale", 0, 1), sine * part("scale", 1, 1), part("offset", 0, 0)},
                       {-sine * part("scale", 0, 1), cosine * part("scale", 1, 1), part("offset", 1, 0)}};
        if (source.sampler < 0) return result;
        const tinygltf::Sampler& sampler = file_.at(document_.samplers, source.sampler, "sampler");
        for (const auto& [code, wrap] :
             {std::pair{sampler.wrapS, &result.wrap_u}, {sampler.wrapT, &result.wrap_v}}) {
            if (code == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) *wrap = Wrap::Clamp;
            if (code == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT) *wrap = Wrap::Mirror;
        }
        result.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
        return result;
    }

    GltfFile file_;
    const tinygltf::Model& document_;
    ImageSet image_set_{file_.import()};
    Model model_;
    std::map<int, int> meshes_, images_;
    std::size_t triangle_count_ = 0;
};

}  // namespace

Model read_gltf(Import& import) {
    return Reader(import).read();
}

}  // namespace equilux::first_release
