#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace equilux {

/// As in kernels/graph/declaration.cl. Those from Generated on are vectors that read the point by default.
enum class SocketKind {
    Number,
    Colour,
    Weight,
    Shader,
    Vector,
    Generated,
    Uv,
    Position,
    Normal,
    Tangent,
    Incoming
};

struct SocketType {
    std::string_view name;
    SocketKind kind = SocketKind::Number;
    std::array<float, 3> usual{};
    /// A mode has these, and its value is an index into them. It takes no link.
    std::vector<std::string> words;

    bool is_mode() const { return !words.empty(); }
};

struct NodeType {
    std::string_view name;
    int operation = 0;
    bool is_pure = false;            ///< It reads nothing but its inputs and its table.
    std::vector<SocketType> inputs;  ///< With its modes.
    std::vector<SocketType> outputs;
};

/// Those that the kernels declare.
std::span<const NodeType> kernel_node_types();

}  // namespace equilux
