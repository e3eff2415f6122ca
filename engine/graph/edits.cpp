#include "engine/graph/edits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/error.hpp"

namespace equilux {

GraphInput find_constant(const ShaderGraph& graph, const std::string& node, const std::string& input) {
    const auto found = std::ranges::find(graph.nodes, node, &GraphNode::name);
    if (found == graph.nodes.end()) throw InputError(fmt::format("the graph has no node '{}'", node));
    const int index = found->type->input(input);
    if (index < 0 || !is_constant(*found, index))
        throw InputError(fmt::format("node '{}' has no constant '{}'", node, input));
    return {static_cast<std::size_t>(found - graph.nodes.begin()), static_cast<std::size_t>(index)};
}

bool is_constant(const GraphNode& node, std::size_t input) {
    const SocketType& socket = node.type->inputs[input];
    const auto& [link, value] = node.inputs[input];
    return !link && !socket.is_internal() && socket.kind != SocketKind::Shader &&
           (value || socket.kind < SocketKind::Generated);
}

Float3 constant_of(const GraphNode& node, std::size_t input) {
    return node.inputs[input].value.value_or(node.type->inputs[input].usual);
}

void sample_stops(GraphNode& node) {
    if (node.stops.empty()) return;
    constexpr int steps = 256;
    const bool is_stepped = constant_of(node, node.type->input("interpolation"))[0] != 0;
    auto& stops = node.stops;
    const auto position = [](const auto& stop) { return stop[0]; };
    std::ranges::stable_sort(stops, {}, position);
    node.table.resize(steps + 1);
    for (int step = 0; step <= steps; ++step) {
        const float place = static_cast<float>(step) / steps;
        const auto next = std::ranges::upper_bound(stops, place, {}, position);
        const auto &low = next == stops.begin() ? *next : *(next - 1),
                   &high = next == stops.end() ? low : *next;
        const float part = is_stepped || low[0] == high[0] ? 0 : (place - low[0]) / (high[0] - low[0]);
        for (std::size_t i = 0; i < 4; ++i) node.table[step][i] = std::lerp(low[i + 1], high[i + 1], part);
    }
}

std::shared_ptr<const ShaderGraph> with_constant(const std::shared_ptr<const ShaderGraph>& graph,
                                                 GraphInput place, std::span<const float> values) {
    const SocketType& socket = graph->nodes[place.node].type->inputs[place.input];
    const bool is_single = socket.kind == SocketKind::Number;
    if (values.size() != 1 && (is_single || values.size() != 3))
        throw InputError(fmt::format("found {} numbers for {}, expected {}", values.size(), socket.name,
                                     is_single ? "1" : "1 or 3"));
    const float first = values[0];
    const bool is_word =
        first >= 0 && first < static_cast<float>(socket.words.size()) && first == std::floor(first);
    if (socket.is_mode() && !is_word)
        throw InputError(fmt::format("found {} for {}, expected the number of one of its {} words", first,
                                     socket.name, socket.words.size()));
    ShaderGraph edited = *graph;
    edited.nodes[place.node].inputs[place.input].value = {first, values[1 % values.size()], values.back()};
    sample_stops(edited.nodes[place.node]);
    if (!edited.unedited) edited.unedited = graph;
    return compile_graph(std::move(edited));
}

std::vector<GraphInput> changed_constants(const ShaderGraph& graph, const ShaderGraph& before) {
    std::vector<GraphInput> changed;
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
        for (std::size_t input = 0; input < graph.nodes[node].inputs.size(); ++input) {
            if (constant_of(graph.nodes[node], input) != constant_of(before.nodes[node], input))
                changed.push_back({node, input});
        }
    }
    return changed;
}

}  // namespace equilux
