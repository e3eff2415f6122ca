#include "engine/graph/node_types.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "engine/base/error.hpp"

namespace equilux {

namespace {

int index_in(const std::vector<SocketType>& sockets, std::string_view name) {
    const auto found = std::ranges::find(sockets, name, &SocketType::name);
    return found == sockets.end() ? -1 : static_cast<int>(found - sockets.begin());
}

std::map<std::string_view, NodeType> all_types() {
    const SocketType first{"shader", SocketKind::Shader}, second{"shader2", SocketKind::Shader};
    std::map<std::string_view, NodeType> types{
        {"mix_shader",
         {.name = "mix_shader", .inputs{{"fac", SocketKind::Number, {0.5F, 0.5F, 0.5F}}, first, second}}},
        {"add_shader", {.name = "add_shader", .inputs{first, second}}}};
    for (const NodeType& type : kernel_node_types()) types.emplace(type.name, type);
    for (auto& [name, type] : types) {
        if (type.is_shader()) type.outputs = {first};
    }
    return types;
}

const std::map<std::string_view, NodeType>& types_by_name() {
    static const std::map<std::string_view, NodeType> types = all_types();
    return types;
}

}  // namespace

bool SocketType::is_internal() const {
    return kind == SocketKind::Weight || name == "first_height" || name == "second_height";
}

bool NodeType::is_closure() const {
    return std::ranges::find(inputs, SocketKind::Weight, &SocketType::kind) != inputs.end();
}

int NodeType::input(std::string_view socket) const {
    return index_in(inputs, socket);
}

int NodeType::output(std::string_view socket) const {
    return index_in(outputs, socket);
}

const NodeType& node_type(std::string_view name) {
    return types_by_name().at(name);
}

std::vector<const NodeType*> public_node_types() {
    std::vector<const NodeType*> types;
    for (const auto& [name, type] : types_by_name()) {
        if (!type.is_internal) types.push_back(&type);
    }
    return types;
}

const NodeType& public_node_type(std::string_view name) {
    const auto found = types_by_name().find(name);
    if (found != types_by_name().end() && !found->second.is_internal) return found->second;
    std::vector<std::string_view> names;
    for (const NodeType* type : public_node_types()) names.push_back(type->name);
    throw InputError(fmt::format("found the type '{}', expected one of {}", name, fmt::join(names, ", ")));
}

}  // namespace equilux
