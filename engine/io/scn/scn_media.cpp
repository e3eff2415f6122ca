#include "engine/io/scn/scn_media.hpp"

#include <fmt/format.h>

#include "engine/graph/edits.hpp"
#include "engine/io/blend/blend_reader.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

namespace {

void require_volume(const TextLines& lines, const ShaderGraph& graph) {
    if (!graph.volume)
        lines.fail("the graph has no \"volume\", expected one that names the node of its medium");
}

MeshMaterial read_even_medium(TextLines& lines) {
    MeshMaterial air;
    read_material_option(lines, "medium", air);
    for (std::set<std::string> seen; !lines.at_line_end();) {
        const std::string option = read_new_option(lines, seen);
        if (!read_material_option(lines, "medium_" + option, air))
            lines.fail_expecting("scattering, absorption, emission or anisotropy");
    }
    return air;
}

MeshMaterial read_blender_atmosphere(TextLines& lines, const std::filesystem::path& file,
                                     std::vector<std::string>& warnings) {
    if (!is_read_by_blender(file)) lines.fail_expecting("a .blend file");
    const LoadedScene loaded = load_scene(file);
    if (!loaded.scene.atmosphere) lines.fail("that file's world has no volume");
    for (const std::string& warning : loaded.warnings) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    return *loaded.scene.atmosphere;
}

}  // namespace

MeshMaterial read_atmosphere(TextLines& lines, ScnGraphs& graphs, const std::filesystem::path& referrer,
                             std::vector<std::string>& warnings) {
    if (lines.at_number()) return read_even_medium(lines);
    MeshMaterial air;
    const std::string source = lines.keyword();
    if (source == "file") {
        air = read_blender_atmosphere(lines, read_file_path(lines, referrer), warnings);
    } else if (source == "graph" && graphs.read_option(source, air.graph)) {
        require_volume(lines, *air.graph);
    } else {
        lines.fail_expecting("the medium's density, graph or file");
    }
    while (!lines.at_line_end()) {
        if (lines.keyword() != "set") lines.fail_expecting("set");
        graphs.read_option("set", air.graph);
    }
    return air;
}

std::string atmosphere_line(const MeshMaterial& atmosphere, const std::filesystem::path& folder) {
    if (atmosphere.graph) return "medium" + world_graph_options(atmosphere.graph, folder) + '\n';
    std::string text = fmt::format("medium {}", atmosphere.medium);
    constexpr std::string_view prefix = "medium_";
    for (const MaterialParameter& parameter : material_parameters()) {
        if (parameter.name.starts_with(prefix) && !parameter.is_default(atmosphere))
            text += fmt::format("  {} {}", parameter.name.substr(prefix.size()),
                                fmt::join(parameter.get(atmosphere), " "));
    }
    return text + '\n';
}

void read_volume_option(TextLines& lines, ScnGraphs& graphs, const std::string& option,
                        std::shared_ptr<const ShaderGraph>& graph) {
    const bool is_edited = graph->unedited != nullptr;
    if (option == "graph" && is_edited) lines.fail("found 'graph' after a constant, expected it before them");
    if (graphs.read_option(option, graph)) return require_volume(lines, *graph);
    if (!graph->files.empty())
        lines.fail_expecting("scale, rotate, translate or set, since the volume has a graph of its own");
    const GraphNode& node = graph->nodes.front();
    std::string input = option, names;
    if (input.ends_with("color")) input.insert(input.size() - 1, "u");
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        if (!is_constant(node, i) || node.type->inputs[i].is_mode()) continue;
        const SocketType& socket = node.type->inputs[i];
        if (socket.name != input) {
            names += fmt::format("{}, ", socket.name);
            continue;
        }
        const Range range = input == "anisotropy" ? Range{-1, 1} : not_negative;
        std::vector values{lines.single("the " + input, range)};
        if (socket.kind != SocketKind::Number && lines.at_number())
            values.insert(values.end(),
                          {lines.single("the " + input, range), lines.single("the " + input, range)});
        graph = with_constant(graph, {0, i}, values);
        return;
    }
    lines.fail_expecting("scale, rotate, translate, " + names + "graph or set");
}

}  // namespace equilux
