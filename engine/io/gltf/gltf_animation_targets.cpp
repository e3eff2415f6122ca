// What each JSON pointer of glTF's object model changes in a Model.

#include <algorithm>
#include <charconv>
#include <set>

#include "engine/base/error.hpp"
#include "engine/io/gltf/gltf_animations.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

namespace {

using Values = std::span<const double>;

struct MaterialTarget {
    std::string_view path, parameter;
    double factor = 1;
};

/// A path that starts with a dot goes on from "extensions/KHR_materials_".
constexpr auto material_targets = std::to_array<MaterialTarget>({
    {"alphaCutoff", "alpha_cutoff"},
    {"normalTexture/scale", "normal_scale"},
    {"pbrMetallicRoughness/metallicFactor", "metallic"},
    {"pbrMetallicRoughness/roughnessFactor", "roughness"},
    {".anisotropy/anisotropyStrength", "anisotropy"},
    {".anisotropy/anisotropyRotation", "anisotropy_rotation", degrees(1)},
    {".clearcoat/clearcoatFactor", "clearcoat"},
    {".clearcoat/clearcoatRoughnessFactor", "clearcoat_roughness"},
    {".clearcoat/clearcoatNormalTexture/scale", "clearcoat_normal_scale"},
    {".diffuse_transmission/diffuseTransmissionFactor", "diffuse_transmission"},
    {".diffuse_transmission/diffuseTransmissionColorFactor", "diffuse_transmission_colour"},
    {".dispersion/dispersion", "dispersion"},
    {".ior/ior", "index"},
    {".iridescence/iridescenceFactor", "iridescence"},
    {".iridescence/iridescenceIor", "iridescence_index"},
    {".iridescence/iridescenceThicknessMinimum", "iridescence_least_thickness"},
    {".iridescence/iridescenceThicknessMaximum", "iridescence_thickness"},
    {".sheen/sheenColorFactor", "sheen_colour"},
    {".sheen/sheenRoughnessFactor", "sheen_roughness"},
    {".specular/specularFactor", "specular"},
    {".specular/specularColorFactor", "specular_colour"},
    {".transmission/transmissionFactor", "transmission"},
    {".volume/attenuationColor", "attenuation_colour"},
    {".volume/attenuationDistance", "attenuation_distance"},
});

/// Each of glTF's textures, and a map that is made from it.
constexpr auto texture_targets = std::to_array<std::array<std::string_view, 3>>({
    {"pbrMetallicRoughness/baseColorTexture", "colour", "opacity"},
    {"pbrMetallicRoughness/metallicRoughnessTexture", "metallic", "roughness"},
    {"emissiveTexture", "emission"},
    {"normalTexture", "normal"},
    {".anisotropy/anisotropyTexture", "anisotropy"},
    {".clearcoat/clearcoatTexture", "clearcoat"},
    {".clearcoat/clearcoatRoughnessTexture", "clearcoat_roughness"},
    {".clearcoat/clearcoatNormalTexture", "clearcoat_normal"},
    {".diffuse_transmission/diffuseTransmissionTexture", "diffuse_transmission"},
    {".diffuse_transmission/diffuseTransmissionColorTexture", "diffuse_transmission_colour"},
    {".iridescence/iridescenceTexture", "iridescence"},
    {".iridescence/iridescenceThicknessTexture", "iridescence_thickness"},
    {".sheen/sheenColorTexture", "sheen_colour"},
    {".sheen/sheenRoughnessTexture", "sheen_roughness"},
    {".specular/specularTexture", "specular"},
    {".specular/specularColorTexture", "specular_colour"},
    {".transmission/transmissionTexture", "transmission"},
});

std::string in_full(std::string_view path) {
    return path.starts_with('.') ? fmt::format("extensions/KHR_materials_{}", path.substr(1))
                                 : std::string(path);
}

Rgb scaled_colour(Values values, double factor, double most = largest_magnitude) {
    return {clamped(values[0] * factor, 0, most), clamped(values[1] * factor, 0, most),
            clamped(values[2] * factor, 0, most)};
}

}  // namespace

std::vector<Track> GltfTargets::tracks_of(Channels channels) {
    using Adder = void (GltfTargets::*)(int);
    const std::map<std::string_view, Adder> lists{
        {"/nodes/", &GltfTargets::add_node},
        {"/cameras/", &GltfTargets::add_camera},
        {"/materials/", &GltfTargets::add_material},
        {"/extensions/KHR_lights_punctual/lights/", &GltfTargets::add_light}};
    std::set<std::pair<std::string_view, int>> objects;
    for (const auto& [pointer, keys] : channels) {
        for (const auto& [list, adder] : lists) {
            int index = -1;
            if (!pointer.starts_with(list)) continue;
            std::from_chars(pointer.data() + list.size(), pointer.data() + pointer.size(), index);
            objects.emplace(list, index);
        }
    }
    channels_ = std::move(channels);
    for (const auto& [list, index] : objects) {
        object_ = fmt::format("{}{}/", list, index);
        (this->*lists.at(list))(index);
    }
    for (const auto& [pointer, keys] : channels_) {
        // A path tracer has no use for clipping planes or baked occlusion.
        const bool matters = !pointer.ends_with("/znear") && !pointer.ends_with("/zfar") &&
                             pointer.find("/occlusionTexture/") == std::string::npos;
        if (matters) file_.import().warn("ignoring the animation of {}", pointer);
    }
    return std::move(tracks_);
}

void GltfTargets::add(std::initializer_list<Property> properties, Apply apply) {
    const auto is_animated = [&](const Property& property) {
        return channels_.contains(object_ + property.path);
    };
    if (std::ranges::none_of(properties, is_animated)) return;
    Track track{object_ + properties.begin()->path, {}, std::move(apply)};
    for (const auto& [path, usual] : properties) {
        const std::string pointer = object_ + path;
        if (auto channel = channels_.extract(pointer)) {
            track.inputs.push_back(std::move(channel.mapped()));
        } else {
            const nlohmann::json given =
                root_.value(nlohmann::json::json_pointer(pointer), nlohmann::json(usual));
            const std::vector<float> values =
                given.is_array() ? given.get<std::vector<float>>() : std::vector{given.get<float>()};
            track.inputs.push_back(std::make_shared<const Keyframes>(Keyframes{{0}, values, values.size()}));
        }
        if (const std::size_t width = track.inputs.back()->width; width != usual.size() && !usual.empty())
            throw InputError(
                fmt::format("found {} numbers for {}, expected {}", width, pointer, usual.size()));
    }
    tracks_.push_back(std::move(track));
}

void GltfTargets::add_node(int index) {
    const int number = file_.at(numbers_.nodes, index, "node");
    const auto moved = [number](Model& model) -> Node& {
        model.nodes[number].split_matrix();
        return model.nodes[number];
    };
    add({{"translation", {0, 0, 0}}},
        [=](Model& model, Values v) { moved(model).translation = {v[0], v[1], v[2]}; });
    add({{"rotation", {0, 0, 0, 1}}},
        [=](Model& model, Values v) { moved(model).rotation = {v[0], v[1], v[2], v[3]}; });
    add({{"scale", {1, 1, 1}}}, [=](Model& model, Values v) { moved(model).scale = {v[0], v[1], v[2]}; });
    add({{"weights", {}}}, [=](Model& model, Values v) {
        std::vector<float>& weights = model.nodes[number].morph_weights;
        weights.clear();
        for (const double weight : v)
            weights.push_back(clamped(weight, -largest_magnitude, largest_magnitude));
    });
    add({{"extensions/KHR_node_visibility/visible", {1}}},
        [=](Model& model, Values v) { model.nodes[number].visible = v[0] != 0; });
}

void GltfTargets::add_camera(int index) {
    file_.at(file_.document().cameras, index, "camera");
    std::vector<int> cameras;
    for (std::size_t node = 0; node < numbers_.nodes.size(); ++node) {
        const int camera = model_.nodes[numbers_.nodes[node]].camera;
        if (camera >= 0 && file_.document().nodes[node].camera == index) cameras.push_back(camera);
    }
    add({{"perspective/yfov", {1}}}, [=](Model& model, Values v) {
        for (const int camera : cameras)
            model.node_cameras[camera].camera.field_of_view = std::clamp(degrees(v[0]), 1e-6, 179.0);
    });
    add({{"orthographic/ymag", {1}}}, [=](Model& model, Values v) {
        for (const int camera : cameras) {
            model.node_cameras[camera].camera.orthographic_height =
                std::clamp(2 * std::abs(v[0]), smallest_magnitude, largest_magnitude);
        }
    });
    // The picture's size decides how wide the view is.
    for (const char* path : {"perspective/aspectRatio", "orthographic/xmag"}) channels_.erase(object_ + path);
}

void GltfTargets::add_light(int index) {
    const double factor = file_.at(numbers_.light_factors, index, "light");
    std::vector<int> lights;
    for (std::size_t node = 0; node < numbers_.nodes.size(); ++node) {
        const int light = model_.nodes[numbers_.nodes[node]].light;
        const tinygltf::Value& source =
            extension(file_.document().nodes[node].extensions, "KHR_lights_punctual");
        if (light >= 0 && number_or(property(source, "light"), -1) == index) lights.push_back(light);
    }
    const auto each = [lights](auto change) {
        return [=](Model& model, Values v) {
            for (const int light : lights) change(model.node_lights[light], v);
        };
    };
    add({{"color", {1, 1, 1}}, {"intensity", {1}}},
        each([=](SceneLamp& light, Values v) { light.intensity = scaled_colour(v, v[3] / factor); }));
    add({{"range", {0}}},
        each([](SceneLamp& light, Values v) { light.range = clamped(v[0], 0, largest_magnitude); }));
    add({{"spot/innerConeAngle", {0}}, {"spot/outerConeAngle", {static_cast<float>(radians(45))}}},
        each([](SceneLamp& light, Values v) {
            light.outer_angle = clamped(v[1], 0, radians(90));
            light.inner_angle = clamped(v[0], 0, light.outer_angle);
        }));
}

void GltfTargets::add_material(int index) {
    file_.at(file_.document().materials, index, "material");
    add({{"pbrMetallicRoughness/baseColorFactor", {1, 1, 1, 1}}}, [=](Model& model, Values v) {
        MeshMaterial& material = model.materials[index];
        material.colour = scaled_colour(v, 1, 1);
        if (material.alpha_mode != AlphaMode::Opaque) material.opacity = clamped(v[3]);
    });
    add({{"emissiveFactor", {0, 0, 0}}, {in_full(".emissive_strength/emissiveStrength"), {1}}},
        [=](Model& model, Values v) { model.materials[index].emission = scaled_colour(v, v[3]); });
    for (const MaterialTarget& target : material_targets) {
        const MaterialParameter* parameter = &material_parameter(target.parameter);
        add({{in_full(target.path), parameter->get({})}}, [=](Model& model, Values v) {
            std::vector<float> values;
            for (const double value : v)
                values.push_back(clamped(value * target.factor, parameter->least, parameter->most));
            parameter->set(model.materials[index], values);
        });
    }
    add_texture_transforms(index);
}

void GltfTargets::add_texture_transforms(int index) {
    for (const auto& [path, first_map, second_map] : texture_targets) {
        const std::string transform = in_full(path) + "/extensions/KHR_texture_transform/";
        const std::array maps{material_map(first_map).member,
                              material_map(second_map.empty() ? first_map : second_map).member};
        add({{transform + "offset", {0, 0}}, {transform + "rotation", {0}}, {transform + "scale", {1, 1}}},
            [=](Model& model, Values v) {
                const auto moderate = [](double value) {
                    return clamped(value, -largest_magnitude, largest_magnitude);
                };
                for (Texture MeshMaterial::* map : maps) {
                    (model.materials[index].*map)
                        .transform({moderate(v[0]), moderate(v[1])}, v[2], {moderate(v[3]), moderate(v[4])});
                }
            });
    }
}

}  // namespace equilux
