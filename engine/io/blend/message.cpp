#include "engine/io/blend/message.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/scene.hpp"

namespace equilux::blender {

std::vector<std::string> Message::names_after(std::string_view prefix) const {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : arrays) {
        if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
    }
    return names;
}

void Message::check_numbers(const std::string& name, std::size_t found, std::size_t expected) const {
    if (found != 0 && found != expected)
        throw InputError(fmt::format("a mesh has {} {}, expected {}", found, name, expected));
    const auto in_range = [](float number) { return std::abs(number) <= largest_magnitude; };
    if (!std::ranges::all_of(array<float>(name), in_range))
        throw InputError(fmt::format("a mesh has {} that are not finite, or over 1e15", name));
}

namespace {

Panorama panorama_of(const Json& source) {
    const auto* kind = std::ranges::find(panorama_kind_names, source.at("kind").get<std::string>());
    if (kind == panorama_kind_names.end()) throw InputError("a panorama is of no known kind");
    const Panorama usual;
    return {static_cast<PanoramaKind>(kind - panorama_kind_names.begin()),
            source.at("span"),
            source.at("middle"),
            source.value("keeps_shape", false),
            source.value("field_of_view", usual.field_of_view),
            source.value("terms", usual.terms),
            source.value("stereo", usual.stereo)};
}

}  // namespace

Camera camera_of(const Json& source) {
    Camera camera{.eye = vector_of(source.at("eye")),
                  .target = vector_of(source.at("target")),
                  .up = vector_of(source.at("up")),
                  .ray_start = source.at("ray_start"),
                  .lens_radius = source.at("lens_radius"),
                  .focus_distance = source.at("focus_distance"),
                  .shift_x = source.at("shift_x"),
                  .shift_y = source.at("shift_y")};
    if (source.contains("orthographic_height")) {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = source.at("orthographic_height");
    } else {
        camera.field_of_view = source.at("field_of_view");
    }
    camera.pixel_aspect = source.value("pixel_aspect", 1.0);
    camera.clipping = ClippingPlanes::within_range(0, source.value("far_plane", 0.0));
    camera.aperture = {source.value("blades", 0), source.value("aperture_rotation", 0.0),
                       source.value("aperture_ratio", 1.0)};
    if (source.contains("panorama")) camera.panorama = panorama_of(source["panorama"]);
    if (!camera.up_is_across_view()) throw InputError("the camera has a scale of zero");
    return camera;
}

}  // namespace equilux::blender
