#include "engine/graph/graph_json.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/graph/edits.hpp"
#include "engine/graph/ies.hpp"

namespace equilux {

namespace {

using Json = nlohmann::json;

const std::vector<std::string> method_words{"bump", "displacement", "both"};

[[noreturn]] void refuse(const Json& found, std::string_view expected) {
    const std::string text =
        found.is_primitive() ? found.dump(-1, ' ', false, Json::error_handler_t::replace) : found.type_name();
    throw InputError(fmt::format("found {:.60}, expected {}", text, expected));
}

/// Runs `read`, and puts the place before its error.
void read_at(const std::string& place, const auto& read) {
    try {
        read();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", place, error.what()));
    }
}

std::string text_of(const Json& source) {
    if (!source.is_string()) refuse(source, "text");
    return source;
}

/// A switch's words are "false" and "true".
std::size_t word_of(const Json& source, const std::vector<std::string>& words) {
    const auto found = std::ranges::find(words, source.is_boolean()  ? source.dump()
                                                : source.is_string() ? text_of(source)
                                                                     : "");
    if (found == words.end()) refuse(source, fmt::format("one of {}", fmt::join(words, ", ")));
    return found - words.begin();
}

template <std::size_t Count>
std::array<float, Count> numbers_of(const Json& source, std::string_view expected) {
    if (!source.is_array() || source.size() != Count || !std::ranges::all_of(source, &Json::is_number))
        refuse(source, expected);
    return source;
}

std::string names_of(const std::vector<SocketType>& sockets) {
    std::vector<std::string_view> names;
    for (const SocketType& socket : sockets) {
        if (!socket.is_internal()) names.push_back(socket.name);
    }
    return names.empty() ? "none" : fmt::format("one of {}", fmt::join(names, ", "));
}

class GraphReader {
public:
    GraphReader(const ImageFinder& find_image, const ProfileFinder& find_profile)
        : find_image_(find_image), find_profile_(find_profile) {}

    ShaderGraph read(const Json& source) {
        if (!source.is_object() || !source.contains("nodes") || !source["nodes"].is_object())
            throw InputError("a graph is an object whose \"nodes\" are an object");
        const Json& nodes = source["nodes"];
        if (nodes.size() > graph_node_limit)
            throw InputError(
                fmt::format("it has {} nodes, over the limit of {}", nodes.size(), graph_node_limit));
        for (const auto& node : nodes.items())
            read_at(fmt::format("node '{}'", node.key()), [&] { add_node(node.key(), node.value()); });
        for (GraphNode& node : graph_.nodes) {
            for (const auto& member : nodes[node.name].items())
                read_at(fmt::format("node '{}', {}", node.name, member.key()),
                        [&] { read_member(member.key(), member.value(), node); });
            sample_stops(node);
        }
        for (const auto& member : source.items())
            read_at(member.key(), [&] { read_setting(member.key(), member.value()); });
        if (!graph_.surface && !graph_.volume)
            throw InputError("the graph has no surface or volume: give it the node that shades");
        return std::move(graph_);
    }

private:
    void add_node(const std::string& name, const Json& source) {
        if (!source.is_object() || !source.contains("type")) refuse(source, "an object with a \"type\"");
        const NodeType& type = public_node_type(text_of(source["type"]));
        numbers_[name] = static_cast<int>(graph_.nodes.size());
        graph_.nodes.push_back({name, &type, std::vector<NodeInput>(type.inputs.size())});
    }

    NodeOutput link_of(const Json& source) const {
        if (source.is_null()) return {};
        if (!source.is_string()) refuse(source, "a link, such as \"node.output\"");
        const std::string text = source;
        if (numbers_.contains(text)) return {numbers_.at(text)};
        const std::size_t dot = text.rfind('.');
        const auto node = numbers_.find(text.substr(0, dot));
        if (node == numbers_.end())
            throw InputError(fmt::format("there is no node '{}'", text.substr(0, dot)));
        const NodeType& type = *graph_.nodes[node->second].type;
        const int output = type.output(text.substr(dot + 1));
        if (output < 0) refuse(text.substr(dot + 1), names_of(type.outputs));
        return {node->second, output};
    }

    NodeInput input_of(const Json& source, const SocketType& socket) const {
        const auto all = [](float number) { return NodeInput{.value = Float3{number, number, number}}; };
        if (socket.is_mode()) return all(static_cast<float>(word_of(source, socket.words)));
        if (source.is_string() || source.is_null() || socket.kind == SocketKind::Shader)
            return {link_of(source)};
        if (source.is_number()) return all(source);
        if (socket.kind == SocketKind::Number) refuse(source, "a number or a link");
        return {.value = numbers_of<3>(source, "one number, three, or a link")};
    }

    void read_member(const std::string& key, const Json& value, GraphNode& node) const {
        const bool is_profile = node.type->name == "ies";
        if (const int input = node.type->input(key); input >= 0 && !node.type->inputs[input].is_internal()) {
            node.inputs[input] = input_of(value, node.type->inputs[input]);
        } else if (key == "table" && !is_profile) {
            if (!node.stops.empty()) throw InputError("a ramp takes either stops or a table");
            if (!value.is_array()) refuse(value, "rows of four numbers");
            for (const Json& row : value) node.table.push_back(numbers_of<4>(row, "a row of four numbers"));
        } else if (key == "ies" && is_profile) {
            node.table = ies_table(find_profile_(text_of(value)));
        } else if (key == "stops" && node.type->name == "ramp") {
            if (!value.is_array() || value.empty()) refuse(value, "one stop or more");
            for (const Json& stop : value)
                node.stops.push_back(numbers_of<5>(stop, "a position, red, green, blue and alpha"));
        } else if (key == "attribute") {
            node.attribute = text_of(value);
        } else if (key == "image") {
            node.image = find_image_(node.source = text_of(value));
        } else if (key != "type") {
            throw InputError(fmt::format("there is no such input, expected {}", names_of(node.type->inputs)));
        }
    }

    void read_setting(const std::string& key, const Json& value) {
        if (key == "surface") {
            graph_.surface = link_of(value);
        } else if (key == "volume") {
            graph_.volume = link_of(value);
        } else if (key == "displacement") {
            graph_.displacement = link_of(value);
        } else if (key == "aovs") {
            if (!value.is_object()) refuse(value, "an object of links");
            for (const auto& aov : value.items())
                read_at(aov.key(), [&] { graph_.aovs[aov.key()] = link_of(text_of(aov.value())); });
        } else if (key == "displacement_method") {
            graph_.displacement_method = static_cast<DisplacementMethod>(word_of(value, method_words));
        } else if (key == "edge_length") {
            if (!value.is_number() || !(value >= 0 && value <= 1e15)) refuse(value, "a length");
            graph_.edge_length = value;
        } else if (key == "z_up") {
            graph_.z_up = word_of(value, {"false", "true"}) == 1;
        } else if (key != "nodes") {
            throw InputError(
                "a graph has only nodes, surface, volume, displacement, displacement_method, edge_length, "
                "aovs and z_up");
        }
    }

    const ImageFinder& find_image_;
    const ProfileFinder& find_profile_;
    ShaderGraph graph_;
    std::map<std::string, int> numbers_;
};

}  // namespace

ShaderGraph graph_from_json(const Json& source, const ImageFinder& find_image,
                            const ProfileFinder& find_profile) {
    return GraphReader(find_image, find_profile).read(source);
}

}  // namespace equilux
