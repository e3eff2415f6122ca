#include "engine/io/collada/collada_contents.hpp"

#include <array>
#include <numbers>

#include "engine/io/text_lines.hpp"

namespace equilux::collada {

namespace {

Element common_part(Element source) {
    return source.child("technique_common").find_child([](Element each) {
        return each.type() == pugi::node_element;
    });
}

/// It gives its width, its height or both, and perhaps their ratio.
struct Optics {
    explicit Optics(Element camera)
        : lens(common_part(camera.child("optics"))),
          is_orthographic(tag_of(lens) == "orthographic"),
          width(lens.child(is_orthographic ? "xmag" : "xfov")),
          height(lens.child(is_orthographic ? "ymag" : "yfov")) {
        const auto extent = [&](Element side) {
            return is_orthographic ? number_in(side, 0) : std::tan(radians(number_in(side, 0)) / 2);
        };
        aspect = number_in(lens.child("aspect_ratio"), extent(width) / extent(height));
        if (!contains(positive, aspect)) aspect = 0;
    }

    Element lens;
    bool is_orthographic;
    Element width, height;
    double aspect = 0;
};

}  // namespace

NodeCamera read_camera(const Document& document, Element source) {
    const Optics optics(source);
    Camera camera{.ray_start = 0};
    if (optics.is_orthographic) camera.projection = Projection::Orthographic;
    // The far plane is a viewport's, which programs leave wherever it was.
    camera.clipping = ClippingPlanes::within_range(
        number_in(optics.lens.child("znear"), 0) * document.metres_per_unit(), 0);
    // Blender's shift is in parts of the longer side.
    const auto shift = [&](const char* tag) {
        return std::clamp(number_in(extra_of(source, tag), 0) * std::max(optics.aspect, 1.0), -1e3, 1e3);
    };
    camera.shift_x = shift("shiftx");
    camera.shift_y = shift("shifty");
    return {.camera = camera, .aspect = optics.aspect};
}

Track lens_track(const Document& document, Element source, Clip& clip) {
    const Optics optics(source);
    const Element side = optics.height ? optics.height : optics.width;
    // Blender names the width when it means the longer side.
    const bool is_height =
        optics.height || optics.aspect == 0 || (document.is_from("Blender") && optics.aspect < 1);
    const double to_height = is_height ? 1 : 1 / optics.aspect;
    Track track{.kind = optics.is_orthographic ? TrackKind::OrthographicHeight : TrackKind::FieldOfView};
    clip.append(track, side, std::array{number_in(side, optics.is_orthographic ? 1 : 40)});
    if (optics.is_orthographic) {
        track.numbers.push_back(2 * to_height * document.metres_per_unit());
    } else {
        track.numbers.insert(track.numbers.end(), {radians(1), to_height});
    }
    return track;
}

std::optional<std::pair<SceneLamp, Falloff>> read_lamp(const Document& document, Element source) {
    const Element light = common_part(source);
    const std::string_view tag = tag_of(light);
    if (tag != "point" && tag != "spot" && tag != "directional") return std::nullopt;
    SceneLamp lamp{.kind = tag == "point" ? LampKind::Point : tag == "spot" ? LampKind::Spot : LampKind::Sun};
    if (tag == "spot") {
        lamp.outer_angle = within(radians(number_in(light.child("falloff_angle"), 180)) / 2, radians(90));
        // The light falls as a power of the cosine, and Blender writes its blend there.
        const double exponent = number_in(light.child("falloff_exponent"), 0);
        const double blend = document.is_from("Blender") ? number_in(extra_of(source, "spotblend"), exponent)
                                                         : exponent / (exponent + 4);
        lamp.inner_angle = lamp.outer_angle * (1 - within(blend));
    }
    if (document.is_from_recent_blender()) return std::pair{lamp, Falloff{}};
    const double unit = document.metres_per_unit();
    return std::pair{lamp, Falloff{number_in(light.child("constant_attenuation"), 1),
                                   number_in(light.child("linear_attenuation"), 0) / unit,
                                   number_in(light.child("quadratic_attenuation"), 0) / (unit * unit)}};
}

Track lamp_track(const Document& document, Element source, double factor, Clip& clip) {
    using std::numbers::pi;
    const Element light = common_part(source);
    std::vector<double> colour = document.numbers(light.child("color"));
    colour.resize(3, 1);
    Track track{.kind = TrackKind::LampIntensity};
    clip.append(track, light.child("color"), colour);
    const Element strength =
        extra_of(source, "intensity") ? extra_of(source, "intensity") : extra_of(source, "multiplier");
    clip.append(track, strength, std::array{number_in(strength, 1)});
    // Blender's colour is in watts. For others, 1 makes a white surface white.
    const double per_watt = tag_of(light) == "directional" ? 1 : 1 / (4 * pi);
    track.numbers.push_back(1 / (factor * (document.is_from_recent_blender() ? per_watt : pi)));
    return track;
}

}  // namespace equilux::collada
