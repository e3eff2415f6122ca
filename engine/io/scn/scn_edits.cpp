#include "engine/io/scn/scn_edits.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/io/scn/scn_lamps.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/scene/names.hpp"

namespace equilux {

PartNames PartNames::of_materials(const Model& model) {
    PartNames names;
    for (const MeshMaterial& material : model.materials) {
        names.called[material.name].push_back(names.own.size());
        names.own.push_back(material.name);
    }
    return names;
}

PartNames PartNames::of_nodes(const Model& model) {
    PartNames names{.first = model.first_part};
    std::unordered_map<std::string, std::vector<std::size_t>> by_mesh;
    for (const Node& node : model.nodes) {
        const std::size_t index = names.own.size();
        if (names.first == 0 || begins_object(model, index)) names.called[node.name].push_back(index);
        if (names.first > 0 && index >= names.first) by_mesh[model.meshes[node.mesh].name].push_back(index);
        names.own.push_back(node.name);
    }
    for (auto& [name, parts] : by_mesh) {
        if (parts.size() == 1 || !names.called.contains(name)) names.called[name] = std::move(parts);
    }
    return names;
}

namespace {

std::size_t number_of_part(const PartNames& names, std::size_t index) {
    return (index + names.own.size() - names.first) % names.own.size();
}

std::vector<std::size_t> parts_called(const PartNames& names, const std::string& name) {
    return names.called.contains(name) ? names.called.at(name) : std::vector<std::size_t>{};
}

/// Reads a name that just one of the parts has, or a number from 0.
std::size_t read_part(TextLines& lines, const PartNames& names, std::string_view kind) {
    if (lines.at_line_end()) lines.fail_expecting(fmt::format("the {}'s name or number", kind));
    if (names.own.empty()) lines.fail(fmt::format("the model has no {}", kind));
    if (lines.at_number()) {
        const std::size_t number =
            lines.whole_number(fmt::format("the {}'s number", kind), names.own.size() - 1);
        return (number + names.first) % names.own.size();
    }
    const std::string name = lines.file_name();
    std::vector<std::size_t> matches = parts_called(names, name);
    if (matches.size() == 1) return matches.front();
    constexpr std::size_t enough = 12;
    if (matches.empty()) {
        std::vector<std::string> others;
        for (std::size_t index = 0; index < names.own.size() && others.size() < enough; ++index) {
            const std::string other = quote(names.own[index]);
            if (!names.own[index].empty() && std::ranges::count(others, other) == 0) others.push_back(other);
        }
        lines.fail(fmt::format("the model has no {} {}; {}", kind, quote(name),
                               others.empty()
                                   ? "none has a name"
                                   : fmt::format("the names include {}", fmt::join(others, ", "))));
    }
    matches.resize(std::min(matches.size(), enough));
    for (std::size_t& match : matches) match = number_of_part(names, match);
    lines.fail(fmt::format("more than one {} is named {}, expected one of their numbers: {}", kind,
                           quote(name), fmt::join(matches, ", ")));
}

/// A name outlasts a new export of the model, so a number is used only where the name would not read back.
std::string part_word(const PartNames& names, std::size_t index) {
    constexpr std::size_t longest = 1000;
    const std::string& name = names.own[index];
    const bool usable = !name.empty() && name.size() <= longest &&
                        std::ranges::none_of(name, [](unsigned char letter) { return letter < ' '; }) &&
                        parts_called(names, name) == std::vector{index};
    return usable ? in_quotes(name) : std::to_string(number_of_part(names, index));
}

/// A lamp that its file turns within its node has a node of its own there, with the same name.
std::size_t node_of_lamp(const Model& model, std::size_t node) {
    for (std::size_t child = node + 1; model.nodes[node].light < 0 && child < model.nodes.size(); ++child) {
        const Node& other = model.nodes[child];
        if (other.light >= 0 && std::cmp_equal(other.parent, node) && !begins_object(model, child))
            return child;
    }
    return node;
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

void read_material_edit(TextLines& lines, ScnGraphs& graphs, MeshMaterial& material) {
    for (std::set<std::string> seen; !lines.at_line_end();) {
        const std::string option = read_new_option(lines, seen);
        if (!read_material_option(lines, option, material) &&
            !graphs.read_option(option, material.graph, "material " + quote(material.name)))
            lines.fail_expecting(material_option_names());
    }
}

}  // namespace

bool is_edit_keyword(const std::string& keyword) {
    return keyword == "object" || keyword == "light" || keyword == "material";
}

void read_edit(TextLines& lines, ScnGraphs& graphs, const std::string& keyword, const Model& model,
               const ModelNames& names, ModelEdits& edits) {
    if (keyword == "material") {
        const std::size_t index = read_part(lines, names.materials, "material");
        return read_material_edit(lines, graphs,
                                  edits.materials.try_emplace(index, model.materials[index]).first->second);
    }
    std::size_t node = read_part(lines, names.nodes, "object");
    if (keyword == "object") return read_object_edit(lines, edits.objects[node]);
    node = node_of_lamp(model, node);
    const int light = model.nodes[node].light;
    if (light < 0) lines.fail("that object is not a light");
    read_light_options(lines, graphs, edits.lights.try_emplace(node, model.node_lights[light]).first->second);
}

std::string edit_lines(const ModelEdits& edits, const std::filesystem::path& folder) {
    if (!edits.unedited) return {};
    const Model& model = *edits.unedited;
    const ModelNames names(model);
    std::string text;
    const auto add = [&](std::string_view keyword, const std::string& part, const std::string& options) {
        if (!options.empty()) text += fmt::format("    {} {}{}\n", keyword, part, options);
    };
    for (const auto& [node, edit] : edits.objects) {
        std::string options = placement_options(edit.placement);
        if (edit.visible && *edit.visible != model.nodes[node].visible)
            options += *edit.visible ? "  visible yes" : "  visible no";
        add("object", part_word(names.nodes, node), options);
    }
    for (const auto& [node, light] : edits.lights)
        add("light", part_word(names.nodes, node),
            light_options(light, model.node_lights[model.nodes[node].light]) +
                graph_options(light.graph, model.node_lights[model.nodes[node].light].graph, folder));
    for (const auto& [index, material] : edits.materials)
        add("material", part_word(names.materials, index),
            material_options(material, model.materials[index]) +
                graph_options(material.graph, model.materials[index].graph, folder));
    return text;
}

}  // namespace equilux
