#include "engine/io/blend/scene_receiver.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/graph/graph_json.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/model.hpp"
#include "engine/scene/scene.hpp"

namespace equilux::blender {

namespace {

constexpr std::uint32_t no_vertex = UINT32_MAX;
// The tip of a cone has a normal for each face, and searching them all would take quadratic time.
constexpr int longest_search = 16;

template <typename Item>
std::span<const Item> attribute_of(const Message& message, const std::string& name, std::size_t count) {
    const std::span<const Item> items = message.array<Item>(name);
    if (!items.empty() && items.size() != count)
        throw InputError(fmt::format("a mesh has {} {}, expected {}", items.size(), name, count));
    const auto in_range = [](float number) { return std::abs(number) <= largest_magnitude; };
    if (!std::ranges::all_of(message.array<float>(name), in_range))
        throw InputError(fmt::format("a mesh has {} that are not finite, or over 1e15", name));
    return items;
}

std::vector<std::string> names_after(std::string_view prefix, const Message& message) {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : message.arrays) {
        if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
    }
    return names;
}

void require_below(std::span<const std::uint32_t> indices, std::size_t count) {
    if (std::ranges::any_of(indices, [&](std::uint32_t index) { return index >= count; }))
        throw InputError("a mesh has an index that is out of range");
}

/// Blender keeps normals and attributes for each corner of a face, and a Mesh keeps them
/// for each vertex, so a vertex is split wherever its corners differ. Throws InputError.
Mesh read_mesh(const Message& message) {
    const auto vertices = message.array<std::uint32_t>("corner_vertices");
    const auto triangles = message.array<std::array<std::uint32_t, 3>>("triangles");
    const auto materials = message.array<std::uint32_t>("materials");
    const std::size_t vertex_count = message.array<Float3>("positions").size();
    const auto positions = attribute_of<Float3>(message, "positions", vertex_count);
    const auto vertex_normals = attribute_of<Float3>(message, "vertex_normals", vertex_count);
    const auto normals = attribute_of<Float3>(message, "corner_normals", vertices.size());
    std::vector<std::pair<std::string, std::span<const Float4>>> attributes;
    for (const std::string& name : names_after("attribute:", message))
        attributes.emplace_back(name, attribute_of<Float4>(message, "attribute:" + name, vertices.size()));
    require_below(vertices, vertex_count);
    require_below(message.array<std::uint32_t>("triangles"), vertices.size());
    if (triangles.empty() || materials.size() != triangles.size())
        throw InputError("a mesh needs triangles, and a material for each");

    // The copies of each vertex are a linked list, and each copy stands for one of its corners.
    std::vector<std::uint32_t> newest(vertex_count, no_vertex), older, corners;
    const auto alike = [&](std::uint32_t one, std::uint32_t other) {
        const auto same = [&](auto items) { return items.empty() || items[one] == items[other]; };
        return same(normals) && std::ranges::all_of(std::views::values(attributes), same);
    };
    const auto copy_for = [&](std::uint32_t corner) {
        std::uint32_t& head = newest[vertices[corner]];
        std::uint32_t copy = head;
        for (int step = 0; copy != no_vertex && step < longest_search; ++step, copy = older[copy]) {
            if (alike(corners[copy], corner)) return copy;
        }
        older.push_back(head);
        corners.push_back(corner);
        return head = static_cast<std::uint32_t>(corners.size() - 1);
    };
    Mesh mesh;
    mesh.triangles.reserve(triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        const auto [a, b, c] = triangles[i];
        mesh.triangles.push_back({{copy_for(a), copy_for(b), copy_for(c)}, materials[i]});
    }

    const auto gather = [&](auto& target, auto items, bool by_vertex) {
        if (items.empty()) return;
        target.reserve(corners.size());
        for (const std::uint32_t corner : corners)
            target.push_back(items[by_vertex ? vertices[corner] : corner]);
    };
    gather(mesh.positions, positions, true);
    gather(mesh.normals, normals.empty() ? vertex_normals : normals, normals.empty());
    for (const auto& [name, values] : attributes)
        gather(mesh.attributes.emplace_back(Attribute{name}).values, values, false);
    if (message.header.contains("dicing")) {
        const Json& dicing = message.header["dicing"];
        mesh.dicing = {vector_of(dicing.at("eye")),
                       dicing.at("angle"),
                       dicing.at("length"),
                       dicing.at("levels"),
                       vector_of(dicing.value("forward", Json{0, 0, 0})),
                       dicing.value("least_cosine", -1.0),
                       dicing.value("outside_scale", 1.0)};
    }
    return mesh;
}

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

SceneLamp lamp_of(const Json& source) {
    const auto* kind = std::ranges::find(lamp_kind_names, source.at("kind").get<std::string>());
    if (kind == lamp_kind_names.end()) throw InputError("a lamp is of no known kind");
    return {.kind = static_cast<LampKind>(kind - lamp_kind_names.begin()),
            .intensity = colour_of(source.at("intensity")),
            .position = vector_of(source.at("position")),
            .direction = vector_of(source.at("direction")),
            .inner_angle = source.value("inner_angle", 0.0F),
            .outer_angle = source.value("outer_angle", 0.0F),
            .radius = source.value("radius", 0.0F),
            .sun_angle = source.value("sun_angle", 0.0F),
            .width = source.value("width", 0.0F),
            .height = source.value("height", 0.0F),
            .up = vector_of(source.at("up"))};
}

}  // namespace

void SceneReceiver::add_mesh(const Message& message) {
    Mesh mesh = read_mesh(message);
    if (is_for_file_) move_uvs_to_their_set(mesh);
    StoredMesh stored;
    stored.only.push_back(std::move(mesh));
    stored.material_count = std::size_t{std::ranges::max(message.array<std::uint32_t>("materials"))} + 1;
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

void SceneReceiver::set_scene(const Message& message) {
    const Json& header = message.header;
    Scene scene{.lighting = Lighting::Physical};
    Resources used;
    std::span<const MatrixRows> matrices = message.array<MatrixRows>("matrices");
    std::vector<std::pair<MeshMaterial, std::size_t>> materials;  // each with a digest
    for (const Json& source : header.at("materials")) {
        MeshMaterial material{.name = source.at("name")};
        set_parameters(source.at("parameters"), material);
        material.graph = graph_of(source, fmt::format("material '{}'", material.name), used);
        materials.emplace_back(std::move(material), std::hash<std::string>()(source.dump()));
    }
    std::map<std::string, std::span<const Float4>> properties;
    for (const std::string& name : names_after("property:", message))
        properties[name] = attribute_of<Float4>(message, "property:" + name, matrices.size());
    std::size_t number = 0;
    for (const Json& shape : header.at("shapes")) {
        std::string description = shape.dump();
        Model model;
        const StoredMesh& mesh = take(shape.at("mesh"), resources_.meshes, used.meshes);
        model.meshes.share(mesh.only, 0);
        for (const Json& index : shape.at("materials")) {
            const auto& [material, digest] = materials.at(index.get<std::size_t>());
            model.materials.push_back(material);
            description += std::to_string(digest);
            set_parameters(shape.at("parameters"), model.materials.back());
        }
        if (model.materials.size() < mesh.material_count) throw InputError("a mesh lacks a material");
        for (const Json& object : shape.at("objects")) {
            const std::size_t count = object.at("count");
            if (count > matrices.size()) throw InputError("an object lacks a matrix");
            Node& node = model.nodes.emplace_back(Node{.name = object.at("name"), .mesh = 0});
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
    for (; number < shapes_.size(); ++number) store_.replace(shapes_[number].first, {});
    scene.models = store_.models();
    const auto add_lamps = [&](const Json& sources, std::vector<SceneLamp>& lamps) {
        for (const Json& lamp : sources)
            lamps.emplace_back(lamp_of(lamp)).graph =
                graph_of(lamp, fmt::format("lamp '{}'", lamp.value("name", "")), used);
    };
    add_lamps(header.at("lamps"), scene.lamps);
    const Json& world = header.at("world");
    if (world.contains("suns")) add_lamps(world["suns"], scene.environment.suns);
    scene.environment.colour = colour_of(world.at("colour"));
    scene.environment.graph = graph_of(world, "the world", used);
    if (world.contains("panorama")) {
        scene.environment.map = take(world.at("panorama"), resources_.panoramas, used.panoramas);
        scene.environment.rotation = world.at("rotation");
    }
    scene_ = std::move(scene);
    resources_ = std::move(used);
}

}  // namespace equilux::blender
