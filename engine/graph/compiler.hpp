#pragma once

#include "engine/graph/node_types.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

inline constexpr std::size_t graph_node_limit = 10'000;
inline constexpr std::size_t graph_step_limit = 20'000;    ///< A bump evaluates its height three times.
inline constexpr std::size_t graph_table_limit = 1 << 20;  ///< Rows, in all its nodes.

/// Throws InputError for a loop, a link of the wrong kind, a value that is not finite, or a graph past a
/// limit.
std::shared_ptr<const ShaderGraph> compile_graph(ShaderGraph graph);

}  // namespace equilux
