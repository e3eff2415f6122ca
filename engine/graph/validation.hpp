#pragma once

#include "engine/graph/compiler.hpp"

namespace equilux {

/// Its nodes, each after those that it reads. Throws an InputError that names the node at fault.
std::vector<int> checked_order(const ShaderGraph& graph);

}  // namespace equilux
