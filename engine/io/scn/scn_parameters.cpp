#include "engine/io/scn/scn_parameters.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/error.hpp"
#include "engine/io/import.hpp"
#include "engine/io/scn/scn_graphs.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

std::string read_new_option(TextLines& lines, std::set<std::string>& seen) {
    std::string option = lines.keyword();
    if (option != "set" && !seen.insert(option).second) lines.fail_expecting("each option only once");
    return option;
}

std::filesystem::path read_file_path(TextLines& lines, const std::filesystem::path& referrer) {
    const std::string name = lines.file_name();
    const std::optional<std::filesystem::path> found = find_referenced_file(referrer, name);
    if (!found) {
        const bool may_be_cut =
            !lines.last_word().starts_with('"') && !std::filesystem::path(name).has_extension();
        lines.fail(fmt::format("cannot find the file {}{}", (referrer.parent_path() / name).string(),
                               may_be_cut ? " (a file name with spaces needs double quotes)" : ""));
    }
    return *found;
}

bool read_switch(TextLines& lines) {
    const std::string word = lines.keyword();
    const bool yes = word == "yes" || word == "true" || word == "on" || word == "1";
    if (!yes && word != "no" && word != "false" && word != "off" && word != "0")
        lines.fail_expecting("yes or no");
    return yes;
}

bool read_placement_option(TextLines& lines, const std::string& option, Placement& placement) {
    if (option == "scale") {
        const auto factor = [&] {
            const double value = lines.number("a scale factor", any_number);
            if (std::abs(value) < smallest_magnitude) lines.fail_expecting("a scale factor that is not zero");
            return value;
        };
        const double first = factor();
        placement.scale = lines.at_number() ? Vec3{first, factor(), factor()} : Vec3{first, first, first};
    } else if (option == "rotate") {
        placement.rotation = lines.point("an angle in degrees");
    } else if (option == "translate") {
        placement.position = lines.point("a coordinate");
    } else {
        return false;
    }
    return true;
}

bool read_material_option(TextLines& lines, const std::string& option, MeshMaterial& material) {
    const MaterialParameter* parameter = find_material_parameter(option);
    if (parameter == nullptr) return false;
    std::vector<float> values;
    if (parameter->kind() == MaterialParameter::Kind::Switch) {
        values.push_back(read_switch(lines) ? 1 : 0);
    } else if (const std::vector<std::string> words = parameter->words(); !words.empty()) {
        const auto found = std::ranges::find(words, lines.keyword());
        if (found == words.end())
            lines.fail_expecting(
                fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back()));
        values.push_back(static_cast<float>(found - words.begin()));
    } else {
        values = parameter->get(material);
        for (float& value : values)
            value = lines.single(parameter->meaning, {parameter->least, parameter->most});
    }
    parameter->set(material, values);
    return true;
}

std::string material_option_names() {
    std::vector<std::string_view> names;
    for (const MaterialParameter& parameter : material_parameters()) names.push_back(parameter.name);
    return fmt::format("{}, graph, set", fmt::join(names, ", "));
}

std::string placement_options(const Placement& placement) {
    const auto option = [](std::string_view name, Vec3 value, Vec3 usual) {
        return value == usual ? "" : fmt::format("  {} {} {} {}", name, value.x, value.y, value.z);
    };
    const double factor = placement.scale.x;
    const bool uniform = factor != 1 && placement.scale == Vec3{factor, factor, factor};
    return (uniform ? fmt::format("  scale {}", factor) : option("scale", placement.scale, {1, 1, 1})) +
           option("rotate", placement.rotation, {}) + option("translate", placement.position, {});
}

std::string material_options(const MeshMaterial& material, MeshMaterial before) {
    std::string text;
    const auto add = [&](const MaterialParameter& parameter) {
        const std::vector<float> values = parameter.get(material);
        if (values == parameter.get(before)) return;
        std::vector<std::string> words = parameter.words();
        if (parameter.kind() == MaterialParameter::Kind::Switch) words = {"no", "yes"};
        text += fmt::format("  {} {}", parameter.name,
                            words.empty() ? fmt::format("{}", fmt::join(values, " "))
                                          : words.at(static_cast<std::size_t>(values[0])));
    };
    for (const MaterialParameter& parameter : material_parameters()) {
        if (parameter.kind() != MaterialParameter::Kind::Mode) add(parameter);
    }
    // The mode comes last, because an opacity under 1 changes it.
    if (material.opacity != before.opacity) material_parameter("opacity").set(before, {&material.opacity, 1});
    add(material_parameter("alpha_mode"));
    return text;
}

std::string in_quotes(const std::string& name) {
    std::string text = "\"";
    for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
    return text + '"';
}

void append_path(std::string& text, const std::filesystem::path& path, const std::filesystem::path& folder) {
    const std::string name =
        (folder.empty() ? path : std::filesystem::proximate(path, folder)).generic_string();
    if (name.find_first_of("\r\n") != std::string::npos) {
        throw InputError(
            fmt::format("{}: a .scn file cannot name a file with a line break in its path", name));
    }
    text += ' ' + in_quotes(name);
}

/// In the order of TextureFilter.
constexpr std::array<std::string_view, 3> texture_filter_names{"bilinear", "nearest", "cubic"};

TextureFilter read_texture_filter(TextLines& lines) {
    const auto place =
        std::ranges::find(texture_filter_names, lines.keyword()) - texture_filter_names.begin();
    if (place == std::ssize(texture_filter_names)) lines.fail_expecting("bilinear, nearest or cubic");
    return static_cast<TextureFilter>(place);
}

std::string surface_options(const Model& surface, const std::filesystem::path& folder) {
    const MeshMaterial& material = surface.materials[0];
    MeshMaterial before;
    TextureFilter filter = TextureFilter::Bilinear;
    std::string text;
    for (const MaterialMap& map : material_maps()) {
        const Texture& texture = material.*map.member;
        if (!texture) continue;
        append_path(text.append("  ").append(map.name).append("_texture"),
                    surface.referenced_files.at(texture.image), folder);
        map.make_way(before);
        filter = texture.filter;
    }
    if (filter != TextureFilter::Bilinear)
        text.append("  texture_filter ").append(texture_filter_names.at(static_cast<std::size_t>(filter)));
    text += material_options(material, before) + graph_options(material.graph, nullptr, folder);
    return text.empty() ? fmt::format("  roughness {}", material.roughness) : text;
}

bool read_look(TextLines& lines, const std::string& keyword, Look& look) {
    if (keyword == "exposure" && lines.at_number()) {
        look.exposure = lines.number("the exposure in stops", {-64, 64});
    } else if (keyword == "exposure") {
        if (lines.keyword() != "auto") lines.fail_expecting("a number of stops, or auto");
        look.auto_exposure = true;
    } else if (keyword == "tonemap") {
        const auto name = std::ranges::find(tonemap_names, lines.keyword());
        if (name == tonemap_names.end())
            lines.fail_expecting(fmt::format("one of {}", fmt::join(tonemap_names, ", ")));
        look.tonemap = static_cast<Tonemap>(name - tonemap_names.begin());
    } else if (keyword == "denoise") {
        look.denoise = true;
    } else {
        return false;
    }
    return true;
}

std::string look_lines(const Look& look) {
    std::string text;
    if (look.auto_exposure) {
        text += "exposure auto\n";
    } else if (look.exposure != 0) {
        text += fmt::format("exposure {}\n", look.exposure);
    }
    if (look.tonemap != Look{}.tonemap)
        text += fmt::format("tonemap {}\n", tonemap_names.at(static_cast<std::size_t>(look.tonemap)));
    if (look.denoise) text += "denoise\n";
    return text;
}

}  // namespace equilux
