#pragma once

#include <span>

#include "engine/graph/compiler.hpp"

namespace equilux {

/// One input or mode of one node.
struct GraphInput {
    std::size_t node = 0, input = 0;
};

/// Throws InputError if there is none, or if it is linked.
GraphInput find_constant(const ShaderGraph& graph, const std::string& node, const std::string& input);

/// Whether it has a value that can be edited, rather than a link or something that it reads from the point.
bool is_constant(const GraphNode& node, std::size_t input);
Float3 constant_of(const GraphNode& node, std::size_t input);

/// A copy with one constant changed: one number, or three for a colour or a vector. Throws InputError.
std::shared_ptr<const ShaderGraph> with_constant(const std::shared_ptr<const ShaderGraph>& graph,
                                                 GraphInput place, std::span<const float> values);

/// Those whose values are not the same in `before`, which has the same nodes.
std::vector<GraphInput> changed_constants(const ShaderGraph& graph, const ShaderGraph& before);

/// Makes a ramp's table from its stops, if it has any, as its interpolation says.
void sample_stops(GraphNode& node);

}  // namespace equilux
