// What each JSON pointer of glTF's object model changes in a Model.

#include <algorithm>
#include <charconv>
#include <set>

#include "engine/base/error.hpp"
#include "engine/io/gltf/gltf_animations.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux::gltf {

namespace {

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
        // A path tracer has no use for baked occlusion.
        if (pointer.find("/occlusionTexture/") == std::string::npos)
            file_.import().warn("ignoring the animation of {}", pointer);
    }
    return std::move(tracks_);
}

void GltfTargets::add(std::initializer_list<Property> properties, TrackKind kind,
                      const std::vector<int>& indices, std::initializer_list<double> constants) {
    const auto is_animated = [&](const Property& property) {
        return channels_.contains(object_ + property.path);
    };
    if (std::ranges::none_of(properties, is_animated)) return;
    Track track{object_ + properties.begin()->path, kind};
    for (const auto& [path, usual] : properties) {
        const std::string pointer = object_ + path;
        std::vector<float> values;
        if (auto channel = channels_.extract(pointer)) {
            values.resize(channel.mapped()->width);
            track.inputs.push_back({std::move(channel.mapped()), track.numbers.size()});
        } else {
            const Json given = file_.root().value(Json::json_pointer(pointer), Json(usual));
            values = given.is_array() ? given.get<std::vector<float>>() : std::vector{given.get<float>()};
        }
        if (values.size() != usual.size() && !usual.empty()) {
            throw InputError(
                fmt::format("found {} numbers for {}, expected {}", values.size(), pointer, usual.size()));
        }
        track.numbers.insert(track.numbers.end(), values.begin(), values.end());
    }
    track.numbers.insert(track.numbers.end(), constants);
    for (const int index : indices) tracks_.emplace_back(track).index = index;
}

void GltfTargets::add_node(int index) {
    const std::vector node{file_.at(numbers_.nodes, index, "node")};
    add({{"translation", {0, 0, 0}}}, TrackKind::Translation, node);
    add({{"rotation", {0, 0, 0, 1}}}, TrackKind::Rotation, node);
    add({{"scale", {1, 1, 1}}}, TrackKind::Scale, node);
    add({{"weights", {}}}, TrackKind::MorphWeights, node);
    add({{"extensions/KHR_node_visibility/visible", {1}}}, TrackKind::Visible, node);
}

void GltfTargets::add_camera(int index) {
    const std::string type = text_in(file_.at(file_.list("cameras"), index, "camera"), "type");
    std::vector<int> cameras;
    for (std::size_t node = 0; node < numbers_.nodes.size(); ++node) {
        const int camera = model_.nodes[numbers_.nodes[node]].camera;
        if (camera >= 0 && index_in(file_.list("nodes")[node], "camera") == index) cameras.push_back(camera);
    }
    add({{"perspective/yfov", {1}}}, TrackKind::FieldOfView, cameras, {1, 1});
    add({{"orthographic/ymag", {1}}}, TrackKind::OrthographicHeight, cameras, {2});
    const auto [near_plane, far_plane] =
        cameras.empty() ? ClippingPlanes{} : model_.node_cameras[cameras.front()].camera.clipping;
    add({{type + "/znear", {static_cast<float>(near_plane)}},
         {type + "/zfar", {static_cast<float>(far_plane)}}},
        TrackKind::Clipping, cameras);
    // The picture's size decides how wide the view is.
    for (const char* path : {"perspective/aspectRatio", "orthographic/xmag"}) channels_.erase(object_ + path);
}

void GltfTargets::add_light(int index) {
    const double factor = file_.at(numbers_.light_factors, index, "light");
    std::vector<int> lights;
    for (std::size_t node = 0; node < numbers_.nodes.size(); ++node) {
        const int light = model_.nodes[numbers_.nodes[node]].light;
        const Json& source = extension(file_.list("nodes")[node], "KHR_lights_punctual");
        if (light >= 0 && index_in(source, "light") == index) lights.push_back(light);
    }
    add({{"color", {1, 1, 1}}, {"intensity", {1}}}, TrackKind::LampIntensity, lights, {factor});
    add({{"range", {0}}}, TrackKind::LampRange, lights);
    add({{"spot/innerConeAngle", {0}}, {"spot/outerConeAngle", {static_cast<float>(radians(45))}}},
        TrackKind::LampCone, lights, {1});
}

void GltfTargets::add_material(int index) {
    file_.at(file_.list("materials"), index, "material");
    add({{"pbrMetallicRoughness/baseColorFactor", {1, 1, 1, 1}}}, TrackKind::Colour, {index});
    add({{"emissiveFactor", {0, 0, 0}}, {in_full(".emissive_strength/emissiveStrength"), {1}}},
        TrackKind::Emission, {index});
    for (const MaterialTarget& target : material_targets) {
        const MaterialParameter& parameter = material_parameter(target.parameter);
        add({{in_full(target.path), parameter.get({})}}, TrackKind::Parameter, {index},
            {target.factor, static_cast<double>(&parameter - material_parameters().data())});
    }
    add_texture_transforms(index);
}

void GltfTargets::add_texture_transforms(int index) {
    const auto place_of = [](std::string_view map) {
        return static_cast<double>(&material_map(map) - material_maps().data());
    };
    for (const auto& [path, first_map, second_map] : texture_targets) {
        const std::string transform = in_full(path) + "/extensions/KHR_texture_transform/";
        const std::size_t before = tracks_.size();
        add({{transform + "offset", {0, 0}}, {transform + "rotation", {0}}, {transform + "scale", {1, 1}}},
            TrackKind::TextureTransform, {index}, {place_of(first_map)});
        if (tracks_.size() == before || second_map.empty()) continue;
        tracks_.push_back(tracks_.back());
        tracks_.back().numbers.back() = place_of(second_map);
    }
}

}  // namespace equilux::gltf
