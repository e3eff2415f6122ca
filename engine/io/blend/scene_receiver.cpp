#include "engine/io/blend/scene_receiver.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/graph/graph_json.hpp"
#include "engine/io/blend/light_messages.hpp"
#include "engine/io/blend/mesh_messages.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/model.hpp"
#include "engine/scene/scene.hpp"

namespace equilux::blender {

namespace {

/// Graphs still find it there, and so do maps, the uv pass and the library.
void move_uvs_to_their_set(Mesh& mesh) {
    const auto own = std::ranges::find(mesh.attributes, "uv", &Attribute::name);
    if (own == mesh.attributes.end()) return;
    for (const Float4& place : own->values) mesh.uv_sets[0].push_back({place[0], 1 - place[1]});
    mesh.attributes.erase(own);
}

using MatrixRows = std::array<Float4, 3>;

template <typename Picture>
void read_texels(const Message& message, Picture& picture) {
    picture.width = message.header.at("width");
    picture.height = message.header.at("height");
    const auto texels = message.array<typename decltype(picture.texels)::value_type>("texels");
    if (picture.width < 1 || picture.height < 1 ||
        texels.size() != static_cast<std::size_t>(picture.width) * picture.height) {
        throw InputError("an image's texels do not match its size");
    }
    picture.texels.assign(texels.begin(), texels.end());
}

template <typename Resource>
const Resource& take(const std::string& key, const std::map<std::string, Resource>& all,
                     std::map<std::string, Resource>& used) {
    return used.try_emplace(key, all.at(key)).first->second;
}

void set_parameters(const Json& parameters, MeshMaterial& material) {
    for (const auto& [name, values] : parameters.items()) {
        try {
            material_parameter(name).set(material, values.get<std::vector<float>>());
        } catch (const InputError& error) {
            throw InputError(fmt::format("material '{}': {}", material.name, error.what()));
        }
    }
}

Transform transform_of(const MatrixRows& rows) {
    const auto column = [&](int i) { return Vec3{rows[0][i], rows[1][i], rows[2][i]}; };
    return {column(0), column(1), column(2), column(3)};
}

/// The keys of each copy in turn. Most have none.
class PathReader {
public:
    explicit PathReader(const Message& message)
        : lengths_(message.array<std::uint32_t>("path_lengths")),
          matrices_(message.numbers<MatrixRows>(
              "path_matrices", std::accumulate(lengths_.begin(), lengths_.end(), std::size_t{0}))) {}

    std::vector<Transform> next() {
        if (lengths_.empty()) return {};
        if (lengths_[0] == 1 || lengths_[0] > matrices_.size()) throw InputError("a path lacks a matrix");
        std::vector<Transform> keys(lengths_[0]);
        std::ranges::transform(matrices_.first(keys.size()), keys.begin(), transform_of);
        lengths_ = lengths_.subspan(1);
        matrices_ = matrices_.subspan(keys.size());
        return keys;
    }

private:
    std::span<const std::uint32_t> lengths_;
    std::span<const MatrixRows> matrices_;
};

/// `is_present` says which of the message's shapes the scene has a model of.
Movements movements_of(const Message& message, const std::vector<bool>& is_present) {
    Movements movements;
    for (const Json& view : message.header.value("views", Json::array()))
        movements.cameras.push_back(camera_of(view));
    PathReader paths(message);
    std::size_t node = 0;
    for (std::size_t shape = 0; shape < is_present.size(); ++shape) {
        for (const Json& object : message.header.at("shapes").at(shape).at("objects")) {
            for (std::size_t copy = 0, count = object.at("count"); copy < count; ++copy) {
                std::vector<Transform> keys = paths.next();
                if (is_present[shape] && !keys.empty()) movements.places[{node, copy}] = std::move(keys);
            }
            node += is_present[shape] ? 1 : 0;
        }
    }
    return movements;
}

}  // namespace

void SceneReceiver::add_mesh(const Message& message) {
    Mesh mesh = mesh_of(message);
    if (is_for_file_) move_uvs_to_their_set(mesh);
    StoredMesh stored;
    for (const Triangle& triangle : mesh.triangles)
        stored.material_count = std::max(stored.material_count, std::size_t{triangle.material} + 1);
    if (!mesh.triangles.empty()) stored.only.push_back(std::move(mesh));
    resources_.meshes[message.header.at("key")] = std::move(stored);
}

void SceneReceiver::add_image(const Message& message) {
    const Json& header = message.header;
    TextureImage image;
    if (header.contains("tiles")) {
        std::map<int, TextureImage> tiles;
        for (const auto& tile : header["tiles"].items())
            tiles[std::stoi(tile.key())] = *resources_.images.at(tile.value());
        image = tiled_image(std::move(tiles));
    } else if (const auto floats = message.array<float>("texels");
               floats.size() == 4 * header.value("width", 0UL) * header.value("height", 0UL) &&
               !floats.empty()) {
        image = float_image(header["width"], header["height"], floats);
    } else {
        read_texels(message, image);
    }
    resources_.images[header.at("key")] = std::make_shared<const TextureImage>(std::move(image));
}

void SceneReceiver::add_panorama(const Message& message) {
    const auto map = std::make_shared<EnvironmentMap>();
    read_texels(message, *map);
    resources_.panoramas[message.header.at("key")] = map;
}

std::shared_ptr<const ShaderGraph> SceneReceiver::graph_of(const Json& owner, const std::string& label,
                                                           Resources& used) {
    if (!owner.contains("graph") || owner["graph"].is_null()) return nullptr;
    const std::string text = owner["graph"].dump();
    if (!resources_.graphs.contains(text)) {
        try {
            resources_.graphs[text] = compile_graph(graph_from_json(
                owner["graph"], [&](const std::string& key) { return resources_.images.at(key); },
                std::identity()));
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", label, error.what()));
        }
    }
    const auto& graph = take(text, resources_.graphs, used.graphs);
    for (const GraphNode& node : graph->nodes) {
        if (node.image) used.images[node.source] = node.image;
    }
    return graph;
}

MeshMaterial SceneReceiver::material_of(const Json& source, std::string_view kind, Resources& used) {
    MeshMaterial material{.name = source.at("name")};
    set_parameters(source.at("parameters"), material);
    material.graph = graph_of(source, fmt::format("{} '{}'", kind, material.name), used);
    return material;
}

void SceneReceiver::set_scene(const Message& message) {
    const Json& header = message.header;
    Scene scene{.lighting = Lighting::Physical};
    scene.max_medium_bounces = std::clamp(header.value("volume_bounces", depth_limit), 0, depth_limit);
    Resources used;
    std::span<const MatrixRows> matrices = message.array<MatrixRows>("matrices");
    std::vector<std::pair<MeshMaterial, std::size_t>> materials;  // each with a digest
    for (const Json& source : header.at("materials"))
        materials.emplace_back(material_of(source, "material", used),
                               std::hash<std::string>()(source.dump()));
    if (const Json medium = header.value("atmosphere", Json()); !medium.is_null())
        scene.atmosphere = material_of(medium, "world", used);
    std::map<std::string, std::span<const Float4>> properties;
    for (const std::string& name : message.names_after("property:"))
        properties[name] = message.numbers<Float4>("property:" + name, matrices.size());
    std::size_t number = 0;
    for (const Json& shape : header.at("shapes")) {
        std::string description = shape.dump();
        Model model;
        const StoredMesh& mesh = take(shape.at("mesh"), resources_.meshes, used.meshes);
        if (!mesh.only.empty()) model.meshes.share(mesh.only, 0);
        Json parameters = shape.at("parameters"), link_numbers = Json::object();
        for (const char* name : {"light_link", "shadow_link", "unlit_by", "unshadowed_for"}) {
            if (parameters.contains(name)) link_numbers[name] = parameters[name].at(0);
            parameters.erase(name);
        }
        for (const Json& index : shape.at("materials")) {
            const auto& [material, digest] = materials.at(index.get<std::size_t>());
            model.materials.push_back(material);
            description += std::to_string(digest);
            set_parameters(parameters, model.materials.back());
            model.materials.back().links = links_of(link_numbers);
        }
        if (model.materials.size() < mesh.material_count) throw InputError("a mesh lacks a material");
        for (const Json& object : shape.at("objects")) {
            const std::size_t count = object.at("count");
            if (count > matrices.size()) throw InputError("an object lacks a matrix");
            Node& node =
                model.nodes.emplace_back(Node{.name = object.at("name"), .mesh = mesh.only.empty() ? -1 : 0});
            for (const MatrixRows& rows : matrices.first(count)) node.copies.push_back(transform_of(rows));
            description.append(reinterpret_cast<const char*>(matrices.data()), count * sizeof(MatrixRows));
            matrices = matrices.subspan(count);
            for (auto& [name, values] : properties) {
                if (values.empty()) continue;
                node.properties.push_back(
                    {name, {values.begin(), values.begin() + static_cast<std::ptrdiff_t>(count)}});
                description.append(name).append(reinterpret_cast<const char*>(values.data()),
                                                count * sizeof(Float4));
                values = values.subspan(count);
            }
        }
        if (number == shapes_.size()) shapes_.emplace_back(store_.add({}), 0);
        auto& [item, known] = shapes_[number++];
        const std::size_t digest = std::hash<std::string>()(description);
        if (std::exchange(known, digest) == digest && store_.placed(item).model) continue;
        flatten(model);
        store_.replace(item,
                       {model.instances.empty() ? nullptr : std::make_shared<const Model>(std::move(model))});
    }
    std::vector<bool> is_present(number);
    for (std::size_t i = 0; i < number; ++i) is_present[i] = store_.placed(shapes_[i].first).model != nullptr;
    for (; number < shapes_.size(); ++number) store_.replace(shapes_[number].first, {});
    scene.models = store_.models();
    movements_ = movements_of(message, is_present);
    if (!is_for_file_) scene.motion = motion_of(movements_, scene.models);
    const auto add_lamps = [&](const Json& sources, std::vector<SceneLamp>& lamps) {
        for (const Json& lamp : sources)
            lamps.emplace_back(lamp_of(lamp)).graph =
                graph_of(lamp, fmt::format("lamp '{}'", lamp.value("name", "")), used);
    };
    add_lamps(header.at("lamps"), scene.lamps);
    const Json& world = header.at("world");
    if (world.contains("suns")) add_lamps(world["suns"], scene.environment.suns);
    scene.environment.colour = colour_of(world.at("colour"));
    scene.environment.rules = rules_of(world, scene.environment.rules);
    scene.environment.graph = graph_of(world, "the world", used);
    if (world.contains("panorama")) {
        scene.environment.map = take(world.at("panorama"), resources_.panoramas, used.panoramas);
        scene.environment.rotation = world.at("rotation");
    }
    const Json groups = header.value("light_groups", Json::object());
    for (const auto& group : groups.items())
        scene.light_groups[group.key()] = {.nodes = group.value().at("objects"),
                                           .lamps = group.value().at("lamps"),
                                           .has_environment = group.value().at("world")};
    scene_ = std::move(scene);
    resources_ = std::move(used);
}

}  // namespace equilux::blender
