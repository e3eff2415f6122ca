#include "engine/io/scn/scn_optics.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace equilux {

namespace {

/// The names are those of the enumerators, in order.
template <typename Enum>
Enum read_name(TextLines& lines, std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, lines.keyword());
    if (found == names.end()) lines.fail_expecting(fmt::format("one of {}", fmt::join(names, ", ")));
    return static_cast<Enum>(found - names.begin());
}

Panorama read_panorama(TextLines& lines) {
    Panorama panorama{read_name<PanoramaKind>(lines, panorama_kind_names)};
    const auto read_all = [&](std::span<double> numbers, std::string_view what) {
        for (double& number : numbers) number = lines.number(what, any_number);
    };
    if (panorama) read_all(panorama.span, "the span across and the span upwards");
    while (!lines.at_line_end()) {
        const std::string option = lines.keyword();
        if (option == "middle") {
            read_all(panorama.middle, "the middle's two coordinates");
        } else if (option == "square") {
            panorama.keeps_shape = true;
        } else if (option == "fov") {
            panorama.field_of_view = lines.number("the field of view in degrees", not_negative);
        } else if (option == "terms") {
            read_all(panorama.terms, "five terms");
        } else if (option == "stereo") {
            read_all(panorama.stereo, "an offset, a distance and two altitudes");
        } else {
            lines.fail_expecting("middle, square, fov, terms or stereo");
        }
    }
    return panorama;
}

std::string panorama_line(const Panorama& panorama) {
    const Panorama usual;
    std::string text =
        fmt::format("panorama {} {}", panorama_kind_names[static_cast<std::size_t>(panorama.kind)],
                    fmt::join(panorama.span, " "));
    if (panorama.middle != usual.middle) text += fmt::format("  middle {}", fmt::join(panorama.middle, " "));
    if (panorama.keeps_shape) text += "  square";
    if (panorama.field_of_view != usual.field_of_view)
        text += fmt::format("  fov {}", panorama.field_of_view);
    if (panorama.terms != usual.terms) text += fmt::format("  terms {}", fmt::join(panorama.terms, " "));
    if (panorama.stereo != usual.stereo) text += fmt::format("  stereo {}", fmt::join(panorama.stereo, " "));
    return text + '\n';
}

}  // namespace

bool read_optics(TextLines& lines, const std::string& keyword, Scene& scene) {
    if (keyword == "aperture") {
        Aperture& aperture = scene.camera.aperture;
        aperture.blades = static_cast<int>(lines.whole_number("the number of blades", Aperture::most_blades));
        if (!lines.at_line_end()) aperture.rotation = lines.number("an angle in degrees", any_number);
        if (!lines.at_line_end()) aperture.ratio = lines.number("its height over its width", positive);
    } else if (keyword == "panorama") {
        scene.camera.panorama = read_panorama(lines);
    } else if (keyword == "pixelaspect") {
        scene.camera.pixel_aspect = lines.number("a pixel's width over its height", {1e-3, 1e3});
    } else if (keyword == "filter") {
        scene.sensor.filter = read_name<PixelFilter>(lines, pixel_filter_names);
        if (!lines.at_line_end())
            scene.sensor.filter_width =
                lines.number("the width in pixels", {Sensor::least_width, Sensor::most_width});
    } else if (keyword == "filmexposure") {
        scene.sensor.exposure = lines.number("the factor", not_negative);
    } else {
        return false;
    }
    return true;
}

std::string optics_lines(const Scene& scene) {
    std::string text;
    if (const auto [blades, rotation, ratio] = scene.camera.aperture; scene.camera.aperture != Aperture{})
        text += fmt::format("aperture {} {} {}\n", blades, rotation, ratio);
    if (scene.camera.panorama) text += panorama_line(scene.camera.panorama);
    if (scene.camera.pixel_aspect != 1) text += fmt::format("pixelaspect {}\n", scene.camera.pixel_aspect);
    const auto [filter, width, exposure] = scene.sensor;
    if (filter != PixelFilter::Box)
        text += fmt::format("filter {} {}\n", pixel_filter_names[static_cast<std::size_t>(filter)], width);
    if (exposure != 1) text += fmt::format("filmexposure {}\n", exposure);
    return text;
}

}  // namespace equilux
