#include "engine/graph/validation.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/error.hpp"

namespace equilux {

namespace {

bool is_finite(std::span<const float> numbers) {
    return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

bool is_shader(const ShaderGraph& graph, NodeOutput link) {
    return link && graph.nodes.at(link.node).type->is_shader();
}

/// The kernels trust the length of a table.
void check_data(const GraphNode& node) {
    const std::string_view type = node.type->name;
    const bool takes_image = type == "image" || type == "environment";
    if (takes_image != (node.image != nullptr))
        throw InputError(takes_image ? "it needs an image" : "it takes no image");
    const bool is_sampled = type == "ramp" || type.ends_with("_curves") || type == "float_curve";
    const std::size_t rows = node.table.size();
    if (is_sampled && rows < 2) throw InputError("it needs a table of two rows or more");
    if (type == "transform" && rows != 3) throw InputError("it needs a table of three rows");
    if (!is_sampled && type != "transform" && type != "ies" && rows > 0)
        throw InputError("it takes no table");
    if (!std::ranges::all_of(node.table, is_finite))
        throw InputError("its table has a number that is not finite");
    const bool takes_name = type == "attribute" || type == "grid" || type == "tangent" ||
                            type == "normal_map" || type == "vector_displacement";
    if (!takes_name && !node.attribute.empty()) throw InputError("it reads no attribute");
}

void check_inputs(const ShaderGraph& graph, const GraphNode& node) {
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        const SocketType& socket = node.type->inputs[index];
        const auto& [link, value] = node.inputs[index];
        if (value && !is_finite(*value)) throw InputError(fmt::format("its {} is not finite", socket.name));
        if (socket.kind != SocketKind::Shader && is_shader(graph, link))
            throw InputError(fmt::format(
                "its {} is linked to a shader, which only mix_shader and add_shader take", socket.name));
    }
}

}  // namespace

std::vector<int> checked_order(const ShaderGraph& graph) {
    const std::vector<GraphNode>& nodes = graph.nodes;
    std::vector<std::vector<int>> readers(nodes.size());
    std::vector<int> unmet(nodes.size()), order;
    std::size_t table_rows = 0;
    for (int index = 0; index < std::ssize(nodes); ++index) {
        try {
            check_data(nodes[index]);
            check_inputs(graph, nodes[index]);
        } catch (const InputError& error) {
            throw InputError(fmt::format("node '{}': {}", nodes[index].name, error.what()));
        }
        table_rows += nodes[index].table.size();
        for (const NodeInput& input : nodes[index].inputs) {
            if (!input.link) continue;
            readers[input.link.node].push_back(index);
            ++unmet[index];
        }
        if (unmet[index] == 0) order.push_back(index);
    }
    if (table_rows > graph_table_limit)
        throw InputError(
            fmt::format("its tables have {} rows, over the limit of {}", table_rows, graph_table_limit));
    if (is_shader(graph, graph.displacement))
        throw InputError("its displacement is a shader, expected a vector");
    for (const auto& [name, link] : graph.aovs) {
        if (is_shader(graph, link))
            throw InputError(fmt::format("its AOV '{}' is a shader, expected a value", name));
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const int reader : readers[order[next]]) {
            if (--unmet[reader] == 0) order.push_back(reader);
        }
    }
    if (order.size() == nodes.size()) return order;
    // Going back along links that are still waited for ends on the loop itself.
    auto stuck = static_cast<int>(std::ranges::max_element(unmet) - unmet.begin());
    const auto is_waited_for = [&](const NodeInput& input) {
        return input.link && unmet[input.link.node] > 0;
    };
    for (std::size_t step = 0; step < nodes.size(); ++step)
        stuck = std::ranges::find_if(nodes[stuck].inputs, is_waited_for)->link.node;
    throw InputError(fmt::format("node '{}' depends on its own output", nodes[stuck].name));
}

}  // namespace equilux
