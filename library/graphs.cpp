// Shader graphs, by way of the JSON that the engine checks and compiles.

#include <nlohmann/json.hpp>

#include "engine/graph/edits.hpp"
#include "engine/graph/graph_json.hpp"
#include "engine/io/graph_file.hpp"
#include "engine/io/import.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

/// Its image goes by the node's own name.
nlohmann::json node_json(const std::string& name, const ShaderNode& node) {
    nlohmann::json result{{"type", node.type}};
    for (const auto& [input, values] : node.values)
        result[input] = values.size() == 1 ? nlohmann::json(values[0]) : nlohmann::json(values);
    for (const auto* texts : {&node.links, &node.modes}) {
        for (const auto& [input, text] : *texts) result[input] = text;
    }
    if (!node.table.empty()) result["table"] = node.table;
    if (!node.stops.empty()) result["stops"] = node.stops;
    if (!node.attribute.empty()) result["attribute"] = node.attribute;
    if (!node.ies.empty()) result["ies"] = node.ies.string();
    if (node.image.width != 0 || !node.image.file.empty()) result["image"] = name;
    return result;
}

}  // namespace

std::shared_ptr<const ShaderGraph> checked_graph(const Graph& graph) {
    if (!graph.file.empty() && !graph.nodes.empty()) throw InputError("a graph takes either nodes or a file");
    if (!graph.file.empty()) return GraphFiles().load(graph.file);
    if (graph.nodes.empty()) return nullptr;
    nlohmann::json source{{"displacement_method", graph.displacement_method},
                          {"edge_length", graph.edge_length},
                          {"z_up", graph.z_up}};
    if (!graph.aovs.empty()) source["aovs"] = graph.aovs;
    if (!graph.surface.empty()) source["surface"] = graph.surface;
    if (!graph.volume.empty()) source["volume"] = graph.volume;
    if (!graph.displacement.empty()) source["displacement"] = graph.displacement;
    for (const auto& [name, node] : graph.nodes) source["nodes"][name] = node_json(name, node);
    const auto image = [&](const std::string& name) {
        return std::make_shared<const TextureImage>(
            checked_image(graph.nodes.at(name).image, MapChannels::Srgb));
    };
    return compile_graph(
        graph_from_json(source, image, [](const std::string& file) { return read_input(file); }));
}

void Scene::set_graph_input(const std::string& material, const std::string& node, const std::string& input,
                            const std::vector<float>& values) {
    SceneStore& store = contents_->store;
    std::vector<std::pair<Item, MeshMaterial>> edited;
    for (const Item item : contents_->find(Item::Kind::Material, material)) {
        auto& graph = edited.emplace_back(item, store.material(item)).second.graph;
        if (!graph) throw std::invalid_argument(fmt::format("the material '{}' has no graph", material));
        graph = with_public_errors(
            [&] { return with_constant(graph, find_constant(*graph, node, input), values); });
    }
    for (const auto& [item, own] : edited) store.set_material(item, own);
}

void Scene::set_world(const Graph& graph, double rotation, double strength) {
    Environment environment{.colour{1, 1, 1},
                            .graph = with_public_errors([&] { return checked_graph(graph); })};
    if (!environment.graph)
        throw std::invalid_argument("found a graph with no nodes, expected one that gives light");
    replace_environment(contents_->scene, std::move(environment), rotation, strength);
}

}  // namespace equilux::v1
