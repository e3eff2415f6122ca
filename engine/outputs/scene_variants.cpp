#include "engine/outputs/scene_variants.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "engine/graph/compiler.hpp"
#include "engine/graph/node_types.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/names.hpp"

namespace equilux {

namespace {

using SharedGraph = std::shared_ptr<const ShaderGraph>;

/// Many materials may share a graph, and so share its variant.
class GraphVariants {
public:
    explicit GraphVariants(std::function<void(ShaderGraph&)> change) : change_(std::move(change)) {}

    SharedGraph of(const SharedGraph& graph) {
        if (!graph) return nullptr;
        SharedGraph& variant = known_[graph];
        if (variant) return variant;
        ShaderGraph copy = *graph;
        change_(copy);
        return variant = compile_graph(std::move(copy));
    }

private:
    std::function<void(ShaderGraph&)> change_;
    std::map<SharedGraph, SharedGraph> known_;
};

NodeInput constant_input(float value) {
    return {.value = Float3{value, value, value}};
}

void put_out(ShaderGraph& graph) {
    for (GraphNode& node : graph.nodes) {
        const bool is_emission = node.type->name == "emission";
        for (const char* name : {is_emission ? "strength" : "emission_strength", "blackbody_intensity",
                                 "emission_coefficients"}) {
            if (const int input = node.type->input(name); input >= 0) node.inputs[input] = constant_input(0);
        }
    }
}

bool gives_light(const MeshMaterial& material) {
    return material.glows() || material.medium_glows() || material.unlit;
}

void put_out(MeshMaterial& material, GraphVariants& dark_graphs) {
    if (!gives_light(material)) return;
    material.emission = material.medium_emission = {};
    if (material.unlit) material.colour = {};
    material.graph = dark_graphs.of(material.graph);
}

void change_surface(Sphere& sphere, const std::function<void(MeshMaterial&)>& change) {
    const auto surface =
        std::make_shared<Model>(sphere.surface ? *sphere.surface : Model{.materials{MeshMaterial{}}});
    change(surface->materials[0]);
    sphere.surface = surface;
}

/// `is_member` has an entry for each node. The instances keep their order, by which their motion is known.
void keep_lights_of(const std::vector<bool>& is_member, PlacedModel& placed, GraphVariants& dark_graphs) {
    const auto model = std::make_shared<Model>(*placed.model);
    if (placed.material) std::ranges::fill(model->materials, *std::exchange(placed.material, std::nullopt));
    const auto lit_count = static_cast<std::uint32_t>(model->materials.size());
    for (std::uint32_t i = 0; i < lit_count; ++i)
        put_out(model->materials.emplace_back(MeshMaterial(model->materials[i])), dark_graphs);
    std::map<std::uint32_t, std::uint32_t> dark_meshes;
    for (Instance& instance : model->instances) {
        if (is_member[std::max(instance.node, 0)]) continue;
        const auto [dark, is_new] = dark_meshes.try_emplace(instance.mesh, instance.mesh);
        const auto glows = [&](const Triangle& triangle) {
            return gives_light(model->materials[triangle.material]);
        };
        if (is_new && std::ranges::any_of(model->meshes[instance.mesh].triangles, glows)) {
            Mesh copy = model->meshes[instance.mesh];
            for (Triangle& triangle : copy.triangles) triangle.material += lit_count;
            dark->second = static_cast<std::uint32_t>(model->meshes.size());
            model->meshes.push_back(std::move(copy));
        }
        instance.mesh = dark->second;
    }
    Model lamps{.nodes = model->nodes, .node_lights = model->node_lights};
    for (std::size_t i = 0; i < lamps.nodes.size(); ++i) {
        Node& node = lamps.nodes[i];
        node.mesh = node.skin = node.camera = -1;
        if (!is_member[i]) node.light = -1;
    }
    flatten(lamps);
    if (!model->nodes.empty() || !is_member[0]) model->lights = std::move(lamps.lights);
    placed.model = model;
}

/// Returns its vector, or else its first output.
NodeOutput add_node(ShaderGraph& graph, std::string_view type_name,
                    const std::map<std::string_view, NodeInput>& inputs, std::string_view operation = {}) {
    const NodeType& type = node_type(type_name);
    GraphNode& node = graph.nodes.emplace_back(
        GraphNode{.type = &type, .inputs = std::vector<NodeInput>(type.inputs.size())});
    for (const auto& [name, input] : inputs) node.inputs.at(type.input(name)) = input;
    if (const int mode = type.input("operation"); mode >= 0) {
        const std::vector<std::string>& words = type.inputs[mode].words;
        node.inputs[mode] =
            constant_input(static_cast<float>(std::ranges::find(words, operation) - words.begin()));
    }
    return {static_cast<int>(graph.nodes.size()) - 1, std::max(type.output("vector"), 0)};
}

void show_aov(ShaderGraph& graph, const std::string& name, float sign) {
    graph.volume = {};
    if (!graph.aovs.contains(name)) {
        graph.surface = add_node(graph, "holdout", {});
        return;
    }
    const NodeOutput scaled =
        add_node(graph, "vector_math", {{"vector", {graph.aovs[name]}}, {"vector2", constant_input(sign)}},
                 "multiply");
    const NodeOutput light =
        add_node(graph, "vector_math", {{"vector", {scaled}}, {"vector2", constant_input(0)}}, "maximum");
    graph.surface = add_node(graph, "emission", {{"colour", {light}}, {"strength", constant_input(1)}});
}

}  // namespace

Scene lit_only_by(const LightGroup& group, Scene scene) {
    GraphVariants dark_graphs([](ShaderGraph& graph) { put_out(graph); });
    const std::set names(group.objects.begin(), group.objects.end());
    const std::set own_names(group.nodes.begin(), group.nodes.end());
    const SceneObjects objects(scene.models);
    for (std::size_t model = 0; model < scene.models.size(); ++model) {
        const std::vector<Node>& nodes = scene.models[model].model->nodes;
        std::vector<bool> is_member;
        for (const std::uint32_t object : objects.of_nodes[model]) {
            const Node* node = nodes.empty() ? nullptr : &nodes[is_member.size()];
            is_member.push_back(names.contains(objects.names[object]) ||
                                (node != nullptr && (own_names.contains(node->name) ||
                                                     (node->parent >= 0 && is_member[node->parent]))));
        }
        keep_lights_of(is_member, scene.models[model], dark_graphs);
    }
    std::vector<SceneLamp> lamps;
    for (const std::size_t lamp : std::set(group.lamps.begin(), group.lamps.end())) {
        if (lamp < scene.lamps.size()) lamps.push_back(scene.lamps[lamp]);
    }
    scene.lamps = std::move(lamps);
    for (std::size_t index = 0; index < scene.spheres.size(); ++index) {
        Sphere& sphere = scene.spheres[index];
        const bool shines = sphere.surface ? gives_light(sphere.surface->materials[0]) : sphere.glows();
        if (!shines || std::ranges::count(group.spheres, index) > 0) continue;
        sphere.material = {};  // a classic emitter reflects nothing
        if (sphere.surface)
            change_surface(sphere, [&](MeshMaterial& material) { put_out(material, dark_graphs); });
    }
    if (group.has_environment) return scene;
    scene.environment = {.transparent = scene.environment.transparent};
    if (scene.atmosphere) put_out(*scene.atmosphere, dark_graphs);
    return scene;
}

std::set<std::string> aov_names(const Scene& scene) {
    std::set<std::string> names;
    for (const ShaderGraph* graph : graphs_of(scene)) {
        for (const auto& aov : graph->aovs) names.insert(aov.first);
    }
    return names;
}

Scene glowing_with_aov(const std::string& name, float sign, Scene scene) {
    GraphVariants graphs([&](ShaderGraph& graph) { show_aov(graph, name, sign); });
    const auto show = [&](MeshMaterial& material) {
        // A surface that was not there stays out of the way.
        const bool is_seen = material.camera_visible && !material.has_no_surface();
        material = {
            .camera_visible = is_seen, .holdout = !material.graph, .graph = graphs.of(material.graph)};
    };
    Scene plain{.camera = scene.camera,
                .max_depth = 0,
                .lighting = Lighting::Physical,
                .spheres = std::move(scene.spheres),
                .models = std::move(scene.models),
                .motion = scene.motion,
                .sensor = scene.sensor};
    plain.sensor.exposure = 1;
    for (Sphere& sphere : plain.spheres) change_surface(sphere, show);
    for (PlacedModel& placed : plain.models) {
        const auto model = std::make_shared<Model>(*placed.model);
        std::ranges::for_each(model->materials, show);
        if (placed.material) show(*placed.material);
        model->lights.clear();
        placed.model = model;
    }
    const SharedGraph& world = scene.environment.graph;
    plain.environment =
        world && world->aovs.contains(name)
            ? Environment{.colour{1, 1, 1}, .rotation = scene.environment.rotation, .graph = graphs.of(world)}
            : Environment{.transparent = true};
    return plain;
}

}  // namespace equilux
