#include "engine/io/scn/scn_edits.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/io/scn/scn_lamps.hpp"
#include "engine/io/scn/scn_parameters.hpp"

namespace equilux {

namespace {

/// Reads a name that just one of the parts has, or a number from 0.
template <typename Part>
std::size_t read_part(TextLines& lines, const std::vector<Part>& parts, std::string_view kind) {
    if (lines.at_line_end()) lines.fail_expecting(fmt::format("the {}'s name or number", kind));
    if (parts.empty()) lines.fail(fmt::format("the model has no {}", kind));
    if (lines.at_number()) return lines.whole_number(fmt::format("the {}'s number", kind), parts.size() - 1);
    const std::string name = lines.file_name();
    std::vector<std::size_t> matches;
    std::vector<std::string> others;
    constexpr std::size_t enough = 12;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (parts[index].name == name) matches.push_back(index);
        if (!parts[index].name.empty() && others.size() < enough) others.push_back(quote(parts[index].name));
    }
    if (matches.size() == 1) return matches.front();
    if (matches.empty()) {
        lines.fail(fmt::format("the model has no {} {}; {}", kind, quote(name),
                               others.empty()
                                   ? "none has a name"
                                   : fmt::format("the names include {}", fmt::join(others, ", "))));
    }
    matches.resize(std::min(matches.size(), enough));
    lines.fail(fmt::format("more than one {} is named {}, expected one of their numbers: {}", kind,
                           quote(name), fmt::join(matches, ", ")));
}

/// A name outlasts a new export of the model, so a number is used only where the name would not read back.
template <typename Part>
std::string part_word(const std::vector<Part>& parts, std::size_t index) {
    constexpr std::size_t longest = 1000;
    const std::string& name = parts.at(index).name;
    const bool usable = !name.empty() && name.size() <= longest &&
                        std::ranges::none_of(name, [](unsigned char letter) { return letter < ' '; }) &&
                        std::ranges::count(parts, name, &Part::name) == 1;
    return usable ? in_quotes(name) : std::to_string(index);
}

void read_object_edit(TextLines& lines, ObjectEdit& edit) {
    for (std::set<std::string> seen; !lines.at_line_end();) {
        const std::string option = read_new_option(lines, seen);
        if (option == "visible") {
            edit.visible = read_switch(lines);
        } else if (!read_placement_option(lines, option, edit.placement)) {
            lines.fail_expecting("scale, rotate, translate or visible");
        }
    }
}

void read_material_edit(TextLines& lines, MeshMaterial& material) {
    for (std::set<std::string> seen; !lines.at_line_end();) {
        if (!read_material_option(lines, read_new_option(lines, seen), material))
            lines.fail_expecting(material_option_names());
    }
}

}  // namespace

bool is_edit_keyword(const std::string& keyword) {
    return keyword == "object" || keyword == "light" || keyword == "material";
}

void read_edit(TextLines& lines, const std::string& keyword, const Model& model, ModelEdits& edits) {
    if (keyword == "material") {
        const std::size_t index = read_part(lines, model.materials, "material");
        return read_material_edit(lines,
                                  edits.materials.try_emplace(index, model.materials[index]).first->second);
    }
    const std::size_t node = read_part(lines, model.nodes, "object");
    if (keyword == "object") return read_object_edit(lines, edits.objects[node]);
    const int light = model.nodes[node].light;
    if (light < 0) lines.fail("that object is not a light");
    read_light_options(lines, edits.lights.try_emplace(node, model.node_lights[light]).first->second);
}

std::string edit_lines(const ModelEdits& edits) {
    if (!edits.unedited) return {};
    const Model& model = *edits.unedited;
    std::string text;
    const auto add = [&](std::string_view keyword, const std::string& part, const std::string& options) {
        if (!options.empty()) text += fmt::format("    {} {}{}\n", keyword, part, options);
    };
    for (const auto& [node, edit] : edits.objects) {
        std::string options = placement_options(edit.placement);
        if (edit.visible && *edit.visible != model.nodes[node].visible)
            options += *edit.visible ? "  visible yes" : "  visible no";
        add("object", part_word(model.nodes, node), options);
    }
    for (const auto& [node, light] : edits.lights)
        add("light", part_word(model.nodes, node),
            light_options(light, model.node_lights[model.nodes[node].light]));
    for (const auto& [index, material] : edits.materials)
        add("material", part_word(model.materials, index),
            material_options(material, model.materials[index]));
    return text;
}

}  // namespace equilux
