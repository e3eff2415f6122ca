#pragma once

#include <array>
#include <cstdint>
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
    /// Only the compiler sets it.
    bool is_internal() const;
};

struct NodeType {
    std::string_view name;
    int operation = 0;
    bool is_pure = false;            ///< It reads nothing but its inputs and its table.
    std::vector<SocketType> inputs;  ///< With its modes.
    std::vector<SocketType> outputs;
    bool is_internal = false;  ///< Only the compiler makes one.

    bool is_closure() const;
    bool is_shader() const { return is_closure() || operation == 0; }
    /// -1 if there is none.
    int input(std::string_view socket) const;
    int output(std::string_view socket) const;
};

/// Those that the kernels declare.
std::span<const NodeType> kernel_node_types();

/// One of those, or mix_shader or add_shader. It must exist.
const NodeType& node_type(std::string_view name);

/// Those that a graph may have, by name. The second throws an InputError that lists them.
std::vector<const NodeType*> public_node_types();
const NodeType& public_node_type(std::string_view name);

/// How the kernels know an attribute.
std::uint32_t attribute_id(std::string_view name);

}  // namespace equilux
