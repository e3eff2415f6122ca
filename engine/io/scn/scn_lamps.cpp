#include "engine/io/scn/scn_lamps.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "engine/io/scn/scn_parameters.hpp"

namespace equilux {

namespace {

std::vector<std::string_view> options_of(LampKind kind) {
    switch (kind) {
        case LampKind::Point:
            return {"intensity", "at", "radius", "range"};
        case LampKind::Spot:
            return {"intensity", "at", "towards", "direction", "cone", "radius", "range"};
        case LampKind::Sun:
            return {"intensity", "at", "towards", "direction", "angle"};
        case LampKind::Rectangle:
            return {"intensity", "at", "towards", "direction", "size", "up", "range"};
        case LampKind::Disc:
            break;
    }
    return {"intensity", "at", "towards", "direction", "radius", "range"};
}

std::vector<std::string_view> light_options_of(LampKind kind) {
    std::vector<std::string_view> options = options_of(kind);
    for (const std::string_view placing : {"at", "towards", "direction", "up"}) std::erase(options, placing);
    return options;
}

SceneLamp usual_lamp(TextLines& lines) {
    const std::string word = lines.keyword();
    const bool sphere = word == "sphere";
    const auto name = std::ranges::find(lamp_kind_names, sphere ? "point" : word == "disk" ? "disc" : word);
    if (name == lamp_kind_names.end()) lines.fail_expecting("point, sphere, spot, sun, rectangle or disc");
    SceneLamp lamp{static_cast<LampKind>(name - lamp_kind_names.begin()), {1, 1, 1}, {}, {0, -1, 0}};
    if (sphere || lamp.kind == LampKind::Disc) lamp.radius = 0.5F;
    if (lamp.kind == LampKind::Rectangle) lamp.width = lamp.height = 1;
    if (lamp.kind == LampKind::Spot) lamp.outer_angle = static_cast<float>(radians(45));
    return lamp;
}

float read_angle(TextLines& lines, std::string_view what, Range range) {
    return static_cast<float>(radians(lines.number(what, range)));
}

void read_option(TextLines& lines, const std::string& option, SceneLamp& lamp) {
    if (option == "intensity") {
        const auto level = [&] { return lines.single("the intensity", not_negative); };
        const float first = level();
        lamp.intensity = lines.at_number() ? Rgb{first, level(), level()} : Rgb{first, first, first};
    } else if (option == "at") {
        lamp.position = lines.point("a coordinate");
    } else if (option == "direction") {
        lamp.direction = lines.point("a component of the direction");
    } else if (option == "up") {
        lamp.up = lines.point("a component of the up direction");
    } else if (option == "radius") {
        lamp.radius = lines.single("the radius", lamp.kind == LampKind::Disc ? positive : not_negative);
    } else if (option == "size") {
        lamp.width = lines.single("the width", positive);
        lamp.height = lines.at_number() ? lines.single("the height", positive) : lamp.width;
    } else if (option == "range") {
        lamp.range = lines.single("the range", not_negative);
    } else if (option == "angle") {
        lamp.sun_angle = read_angle(lines, "the sun's width in degrees", {0, 180});
    } else {
        lamp.inner_angle = read_angle(lines, "the inner angle in degrees", {0, 90});
        lamp.outer_angle = read_angle(lines, "the outer angle in degrees", {0, 90});
        if (lamp.outer_angle < lamp.inner_angle)
            lines.fail_expecting("an outer angle no less than the inner");
    }
}

/// The fewest digits, in degrees, that read back as the same angle.
std::string angle_text(float angle) {
    for (int digits = 3;; ++digits) {
        const std::string text = fmt::format("{:.{}g}", degrees(angle), digits);
        if (static_cast<float>(radians(parse_number(text))) == angle || digits == 17) return text;
    }
}

std::string option_text(std::string_view option, const SceneLamp& lamp) {
    const auto triple = [](const auto& values) {
        const auto& [x, y, z] = values;
        return fmt::format("{} {} {}", x, y, z);
    };
    if (option == "intensity") return triple(lamp.intensity);
    if (option == "at") return triple(lamp.position);
    if (option == "direction") return triple(lamp.direction);
    if (option == "up") return triple(lamp.up);
    if (option == "size") return fmt::format("{} {}", lamp.width, lamp.height);
    if (option == "cone") return angle_text(lamp.inner_angle) + ' ' + angle_text(lamp.outer_angle);
    if (option == "angle") return angle_text(lamp.sun_angle);
    if (option == "radius") return fmt::format("{}", lamp.radius);
    return option == "range" ? fmt::format("{}", lamp.range) : "";
}

}  // namespace

SceneLamp read_lamp(TextLines& lines, ScnGraphs& graphs) {
    SceneLamp lamp = usual_lamp(lines);
    const std::vector<std::string_view> options = options_of(lamp.kind);
    std::set<std::string> seen;
    std::optional<Vec3> target;
    while (!lines.at_line_end()) {
        const std::string option = lines.keyword();
        if (graphs.read_option(option, lamp.graph)) continue;
        if (std::ranges::find(options, option) == options.end())
            lines.fail_expecting(fmt::format("one of {}, graph", fmt::join(options, ", ")));
        if (!seen.insert(option == "towards" ? "direction" : option).second)
            lines.fail_expecting("each option only once, and only one of towards and direction");
        if (option == "towards") {
            target = lines.point("a coordinate");
        } else {
            read_option(lines, option, lamp);
        }
    }
    if (target) lamp.direction = *target - lamp.position;
    if (length(lamp.direction) < smallest_magnitude)
        lines.fail(
            "the lamp points nowhere: expected a direction that is not zero, or a target away from it");
    return lamp;
}

std::string lamp_line(const SceneLamp& lamp, const std::filesystem::path& folder) {
    std::string line = fmt::format("lamp {}", lamp_kind_names[static_cast<std::size_t>(lamp.kind)]);
    for (const std::string_view option : options_of(lamp.kind)) {
        if (option != "towards" && (option != "range" || lamp.range > 0))
            line += fmt::format("  {} {}", option, option_text(option, lamp));
    }
    return line + graph_options(lamp.graph, nullptr, folder) + '\n';
}

void read_light_options(TextLines& lines, ScnGraphs& graphs, SceneLamp& light) {
    const std::vector<std::string_view> options = light_options_of(light.kind);
    for (std::set<std::string> seen; !lines.at_line_end();) {
        const std::string option = read_new_option(lines, seen);
        if (graphs.read_option(option, light.graph)) continue;
        if (std::ranges::find(options, option) == options.end())
            lines.fail_expecting(fmt::format("one of {}", fmt::join(options, ", ")));
        read_option(lines, option, light);
    }
}

std::string light_options(const SceneLamp& light, const SceneLamp& before) {
    std::string text;
    for (const std::string_view option : light_options_of(light.kind)) {
        if (const std::string values = option_text(option, light); values != option_text(option, before))
            text += fmt::format("  {} {}", option, values);
    }
    return text;
}

}  // namespace equilux
