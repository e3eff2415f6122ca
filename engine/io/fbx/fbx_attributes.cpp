#include "engine/io/fbx/fbx_attributes.hpp"

#include <numbers>

#include "engine/io/text_lines.hpp"

namespace equilux::fbx {

namespace {

/// The film, in inches, and how the picture lies on it.
struct Gate {
    explicit Gate(const Object& camera) {
        const auto size = [&](std::string_view property, double absent) {
            return contains(positive, camera.number(property, absent)) ? camera.number(property, absent)
                                                                       : absent;
        };
        const double width = size("FilmWidth", 0.816),
                     film_height = size("FilmHeight", 0.612) * size("FilmSqueezeRatio", 1);
        const double across = size("AspectWidth", 0), down = size("AspectHeight", 0),
                     mode = camera.number("AspectRatioMode", 0);
        // With a fixed width or height, the other number is a ratio.
        aspect = across == 0 || down == 0 ? width / film_height
                 : mode == 3              ? 1 / down
                 : mode == 4              ? across
                                          : across / down;
        // 1 is vertical and 2 horizontal; 3 fills the film, and 4 holds all of it.
        const double fit = camera.number("GateFit", 0);
        is_horizontal = fit == 2 || (fit == 3 && aspect > width / film_height) ||
                        (fit == 4 && aspect < width / film_height);
        height = is_horizontal ? width / aspect : film_height;
    }

    double aspect, height;
    bool is_horizontal;
};

bool is_orthographic_camera(const Object& camera) {
    return camera.number("CameraProjectionType", 0) == 1;
}

LampKind kind_of_lamp(const Object& lamp) {
    const double type = lamp.number("LightType", 0);
    const bool is_rectangle = type == 3 && lamp.number("AreaLightShape", 0) == 0;
    return type == 1      ? LampKind::Sun
           : type == 2    ? LampKind::Spot
           : is_rectangle ? LampKind::Rectangle
                          : LampKind::Point;
}

}  // namespace

NodeCamera read_camera(const Document& document, const Object& source) {
    const Gate gate(source);
    Camera camera{.ray_start = 0};
    if (is_orthographic_camera(source)) camera.projection = Projection::Orthographic;
    const auto shift = [&](std::string_view property) {
        const double heights = source.number(property, 0) / gate.height;
        return std::abs(heights) <= 1e3 ? heights : 0;
    };
    camera.shift_x = shift("FilmOffsetX");
    camera.shift_y = shift("FilmOffsetY");
    // The far plane is a viewport's, which programs leave wherever it was.
    camera.clipping =
        ClippingPlanes::within_range(source.number("NearPlane", 0) * document.metres_per_unit(), 0);
    if (source.number("UseDepthOfField", 0) != 0)
        document.import().warn("a camera's depth of field is left out; --lens-radius gives one");
    return {.camera = camera, .aspect = gate.aspect};
}

Track lens_track(const Document& document, const Object& source, Take& take) {
    const Gate gate(source);
    Track track{.kind = TrackKind::FieldOfView};
    const double mode = source.number("ApertureMode", 2);
    if (is_orthographic_camera(source)) {
        track.kind = TrackKind::OrthographicHeight;
        take.append(track, source, "OrthoZoom", 1);
        // Blender's is in metres. Autodesk's programs write a thirtieth of the size.
        const double unit = document.is_from_blender() ? 1 : 30 * document.metres_per_unit();
        const bool is_width = document.is_from_blender() ? gate.aspect > 1 : gate.is_horizontal;
        track.numbers.push_back(is_width ? unit / gate.aspect : unit);
    } else if (mode == 3) {
        track.kind = TrackKind::FocalLength;
        take.append(track, source, "FocalLength", 34.89);
        track.numbers.push_back(25.4 * gate.height);
    } else {
        take.append(track, source, mode == 0 ? "FieldOfViewY" : "FieldOfView", mode == 0 ? 40 : 25.115);
        track.numbers.insert(track.numbers.end(), {radians(1), mode == 1 ? 1 / gate.aspect : 1});
    }
    return track;
}

std::pair<SceneLamp, Falloff> read_lamp(const Document& document, const Object& source,
                                        const Transform& world) {
    SceneLamp lamp{.kind = kind_of_lamp(source)};
    if (lamp.kind == LampKind::Rectangle) {
        const auto side = [](Vec3 axis) { return std::max(within(length(axis), largest_magnitude), 1e-6F); };
        lamp.width = side(world.x);
        lamp.height = side(world.z);
        document.import().warn(
            "FBX does not hold an area lamp's size, so it is one unit wide, times its scale");
    }
    if (document.is_from_blender())
        return {lamp, document.is_from_recent_blender() ? Falloff{} : Falloff{1, 0, 0}};
    // The light has its stated strength as far as DecayStart, or at one unit.
    const double decay = source.number("DecayType", 0), start = source.number("DecayStart", 0);
    const double reach = (start > 0 ? start : 1) * document.metres_per_unit();
    return {lamp, decay == 0   ? Falloff{1, 0, 0}
                  : decay == 1 ? Falloff{0, 1 / reach, 0}
                               : Falloff{0, 0, 1 / (reach * reach)}};
}

std::vector<Track> lamp_tracks(const Document& document, const Object& source, double factor, Take& take) {
    using std::numbers::pi;
    const LampKind kind = kind_of_lamp(source);
    // Blender writes a hundred times its watts. For others, 100 makes a white surface white.
    const double per_watt = kind == LampKind::Sun ? 1 : kind == LampKind::Rectangle ? 1 / pi : 1 / (4 * pi);
    Track intensity{.kind = TrackKind::LampIntensity}, cone{.kind = TrackKind::LampCone};
    take.append_three(intensity, source, "Color", 1);
    take.append(intensity, source, "Intensity", 100);
    intensity.numbers.push_back(100 / (factor * (document.is_from_recent_blender() ? per_watt : pi)));
    if (kind != LampKind::Spot) return {intensity};
    const double inner = source.number("InnerAngle", source.number("HotSpot", 0));
    const double outer = source.number("OuterAngle", source.number("Cone angle", 45));
    take.append(cone, source, "InnerAngle", inner);
    take.append(cone, source, outer > 0 ? "OuterAngle" : "InnerAngle", outer);
    cone.numbers.push_back(radians(0.5));
    return {intensity, cone};
}

}  // namespace equilux::fbx
