#include "engine/io/scn/scn_media.hpp"

#include <fmt/format.h>

#include "engine/graph/edits.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

namespace {

void require_volume(const TextLines& lines, const ShaderGraph& graph) {
    if (!graph.volume)
        lines.fail("the graph has no \"volume\", expected one that names the node of its medium");
}

}  // namespace

MeshMaterial read_atmosphere(TextLines& lines, ScnGraphs& graphs) {
    MeshMaterial air;
    const bool has_density = lines.at_number();
    if (has_density) read_material_option(lines, "medium", air);
    constexpr std::string_view either = "the medium's density, or graph";
    for (std::set<std::string> seen; !lines.at_line_end();) {
        const std::string option = read_new_option(lines, seen);
        if (has_density) {
            if (!read_material_option(lines, option.starts_with("medium_") ? option : "medium_" + option,
                                      air))
                lines.fail_expecting("scattering, absorption, emission or anisotropy");
        } else if (graphs.read_option(option, air.graph)) {
            require_volume(lines, *air.graph);
        } else {
            lines.fail_expecting(air.graph ? "set" : either);
        }
    }
    if (!has_density && !air.graph) {
        lines.next_word();
        lines.fail_expecting(either);
    }
    return air;
}

std::string atmosphere_line(const MeshMaterial& atmosphere, const std::filesystem::path& folder) {
    if (atmosphere.graph) return "medium" + graph_options(atmosphere.graph, nullptr, folder) + '\n';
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
        if (!is_constant(node, i)) continue;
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
