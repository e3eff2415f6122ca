#include "engine/io/scn/scn_graphs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/graph/edits.hpp"
#include "engine/io/blend/blend_reader.hpp"
#include "engine/io/import.hpp"
#include "engine/io/scn/scn_parameters.hpp"

namespace equilux {

namespace {

/// Puts the place in the file before the error of `work`.
auto at_this_word(const TextLines& lines, const std::string& owner, const auto& work) {
    try {
        return work();
    } catch (const InputError& error) {
        lines.fail(owner.empty() ? error.what() : fmt::format("{}: {}", owner, error.what()));
    }
}

const ShaderGraph* unedited_graph(const std::shared_ptr<const ShaderGraph>& graph) {
    return graph && graph->unedited ? graph->unedited.get() : graph.get();
}

}  // namespace

bool ScnGraphs::read_option(const std::string& option, std::shared_ptr<const ShaderGraph>& graph,
                            const std::string& owner) {
    if (option == "graph") {
        const std::filesystem::path file = read_file_path(lines_, path_);
        graph = at_this_word(lines_, owner, [&] { return files_.load(file); });
    } else if (option == "set") {
        graph = read_constant(graph);
    }
    return option == "graph" || option == "set";
}

std::shared_ptr<const ShaderGraph> ScnGraphs::read_constant(const std::shared_ptr<const ShaderGraph>& graph) {
    if (!graph) lines_.fail("found 'set' with no graph to change, expected 'graph FILE' before it");
    const std::string node = lines_.file_name(), input = lines_.keyword();
    const GraphInput place = at_this_word(lines_, {}, [&] { return find_constant(*graph, node, input); });
    const SocketType& socket = graph->nodes[place.node].type->inputs[place.input];
    std::vector<float> values;
    if (socket.is_mode()) {
        const auto word = std::ranges::find(socket.words, lines_.keyword());
        if (word == socket.words.end())
            lines_.fail_expecting(fmt::format("one of {}", fmt::join(socket.words, ", ")));
        values.push_back(static_cast<float>(word - socket.words.begin()));
    }
    while (values.empty() || lines_.at_number()) values.push_back(lines_.single("a value", any_number));
    return at_this_word(lines_, {}, [&] { return with_constant(graph, place, values); });
}

std::string graph_options(const std::shared_ptr<const ShaderGraph>& graph,
                          const std::shared_ptr<const ShaderGraph>& before,
                          const std::filesystem::path& folder) {
    if (!graph) return {};
    std::string text;
    const ShaderGraph* start = before.get();
    if (unedited_graph(graph) != unedited_graph(before)) {
        if (graph->files.empty())
            throw InputError("a .scn file cannot hold a shader graph that has no file of its own");
        append_path(text.append("  graph"), graph->files.front(), folder);
        start = unedited_graph(graph);
    }
    for (const auto [index, input] : changed_constants(*graph, *start)) {
        const GraphNode& node = graph->nodes[index];
        const SocketType& socket = node.type->inputs[input];
        const Float3 value = constant_of(node, input);
        if (node.name.find_first_of("\r\n") != std::string::npos)
            throw InputError("a .scn file cannot name a node with a line break in its name");
        text += fmt::format(
            "  set {} {} {}", in_quotes(node.name), socket.name,
            socket.is_mode()
                ? socket.words[static_cast<std::size_t>(value[0])]
                : fmt::format(
                      "{}",
                      fmt::join(std::span(value).first(socket.kind == SocketKind::Number ? 1 : 3), " ")));
    }
    return text;
}

std::string world_graph_options(const std::shared_ptr<const ShaderGraph>& graph,
                                const std::filesystem::path& folder) {
    if (graph->files.empty() || !is_read_by_blender(graph->files.front()))
        return graph_options(graph, nullptr, folder);
    std::string text = " file";
    append_path(text, graph->files.front(), folder);
    return text + graph_options(graph, graph->unedited ? graph->unedited : graph, folder);
}

}  // namespace equilux
