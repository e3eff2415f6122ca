#include "engine/pack/displacement.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/parallel.hpp"
#include "engine/pack/albedo_tables.hpp"
#include "engine/pack/dicing.hpp"
#include "engine/pack/graph_objects.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

using Graphs =
    std::vector<std::shared_ptr<const ShaderGraph>>;  // for each material; null unless it displaces

constexpr int most_halvings = 16;
constexpr std::size_t vertices_at_a_time = 4096;

bool displaces(const ShaderGraph* graph) {
    return graph != nullptr && !graph->displacement_program.rows.empty();
}

bool displace_alike(const std::shared_ptr<const ShaderGraph>& one,
                    const std::shared_ptr<const ShaderGraph>& other) {
    if (!one || !other) return one == other;
    const GraphProgram &first = one->displacement_program, &second = other->displacement_program;
    const auto same_image = [](const auto& a, const auto& b) { return a.image == b.image; };
    return std::ranges::equal(std::as_bytes(std::span(first.rows)), std::as_bytes(std::span(second.rows))) &&
           std::ranges::equal(first.images, second.images, same_image) &&
           one->displacement_method == other->displacement_method && one->edge_length == other->edge_length;
}

/// For each vertex, the first one with the same key.
std::vector<std::uint32_t> first_alike(std::size_t count, const auto& key_of) {
    std::vector<std::uint32_t> order(count), firsts(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, key_of);
    for (std::size_t i = 0; i < count; ++i)
        firsts[order[i]] =
            i > 0 && key_of(order[i]) == key_of(order[i - 1]) ? firsts[order[i - 1]] : order[i];
    return firsts;
}

/// Of each group of vertices, at its first. Each face counts by its angle there.
std::vector<Vec3> group_normals(const Mesh& mesh, std::span<const std::uint32_t> groups) {
    std::vector<Vec3> normals(groups.size());
    for (const auto& [corners, material] : mesh.triangles) {
        for (int i = 0; i < 3; ++i) {
            const Vec3 apex = to_vec3(mesh.positions[corners[i]]);
            const Vec3 next = to_vec3(mesh.positions[corners[(i + 1) % 3]]) - apex,
                       last = to_vec3(mesh.positions[corners[(i + 2) % 3]]) - apex;
            const Vec3 area = cross(next, last);
            Vec3& sum = normals[groups[corners[i]]];
            // A stand-in for the angle that every machine rounds alike.
            if (area != Vec3{}) sum = sum + unit(area) * length(unit(next) - unit(last));
        }
    }
    for (Vec3& normal : normals) normal = normal == Vec3{} ? normal : unit(normal);
    return normals;
}

/// In the mesh's space, for the first of each group of vertices that share a position.
std::vector<Vec3> offsets_of(const Mesh& mesh, std::span<const std::uint32_t> groups, const Graphs& graphs,
                             const Transform& place, const Model& model, const Instance& instance) {
    PackedScene packed{.anchor = place.origin};
    Tables tables{.albedos = albedo_tables()};
    PackedImages images;
    std::vector<kernel::uint> programs;
    for (const auto& graph : graphs)
        programs.push_back(
            graph ? pack_program(graph->displacement_program, tables.graphs, images, packed, tables) : 0);
    const Transform turn{place.x, place.y, place.z};
    Bounds bounds;
    for (const Float3 position : mesh.positions) bounds.include(to_vec3(position));
    kernel::GraphObject object = graph_object(turn, bounds, 0);
    object.mesh_attributes = pack_attributes(mesh, tables.attributes);
    append(tables.graph_objects, object);
    write_graph_object(tables.graph_objects, 0, object, properties_of(model, instance));

    // A group is moved as one, from one corner, or the mesh would tear along its seams.
    std::vector<std::size_t> corners(groups.size(), SIZE_MAX);
    for (std::size_t corner = 3 * mesh.triangles.size(); corner-- > 0;) {
        const Triangle& triangle = mesh.triangles[corner / 3];
        if (graphs[triangle.material]) corners[groups[triangle.corners[corner % 3]]] = corner;
    }
    std::vector<bool> is_smooth(groups.size(), !mesh.normals.empty());
    for (std::size_t vertex = 0; vertex < mesh.normals.size(); ++vertex) {
        if (mesh.normals[vertex] != mesh.normals[groups[vertex]] || mesh.normals[vertex] == Float3{})
            is_smooth[groups[vertex]] = false;
    }
    std::vector<Vec3> offsets = group_normals(mesh, groups);
    const GraphRunner runner(packed, tables);
    const Transform back = turn.inverse();
    const auto offset_of = [&](std::size_t vertex) {
        const auto& [indices, material] = mesh.triangles[corners[vertex] / 3];
        const auto corner = [&](std::uint32_t index) {
            return to_float4(turn.point(to_vec3(mesh.positions[index])));
        };
        const kernel::Triangle triangle{
            corner(indices[0]), corner(indices[1]), corner(indices[2]), {indices[0], indices[1], indices[2]}};
        kernel::GraphPoint point =
            runner.point_on(triangle, records<kernel::GraphObject>(tables.graph_objects)[0],
                            corners[vertex] % 3 == 1 ? 1 : 0, corners[vertex] % 3 == 2 ? 1 : 0);
        const Vec3 normal = is_smooth[vertex] ? to_vec3(mesh.normals[vertex]) : offsets[vertex];
        if (normal != Vec3{}) point.normal = point.incoming = to_float4(unit(turn.normal(normal)));
        return back.direction(runner.vector(tables.graphs.data() + programs[material], point));
    };
    const std::size_t batches = groups.size() / vertices_at_a_time + 1;
    visit_in_parallel(batches, batches, [&](std::size_t batch) {
        for (std::size_t vertex = batch * vertices_at_a_time;
             vertex < std::min((batch + 1) * vertices_at_a_time, groups.size()); ++vertex)
            offsets[vertex] = corners[vertex] == SIZE_MAX ? Vec3{} : offset_of(vertex);
    });
    return offsets;
}

Dicing dicing_of(const Mesh& mesh, const Graphs& graphs) {
    Dicing dicing = mesh.dicing;
    for (const auto& graph : graphs) {
        if (mesh.dicing.levels > 0 || !graph || graph->edge_length == 0) continue;
        dicing = {
            .length = dicing.levels > 0 ? std::min(dicing.length, graph->edge_length) : graph->edge_length,
            .levels = most_halvings};
    }
    return dicing;
}

Mesh displaced_mesh(const Mesh& source, const Graphs& graphs, const Transform& place, const Model& model,
                    const Instance& instance) {
    Mesh mesh = diced(source, dicing_of(source, graphs), place);
    const std::size_t count = mesh.positions.size();
    const auto groups = first_alike(count, [&](std::uint32_t vertex) { return mesh.positions[vertex]; });
    const std::vector<Vec3> offsets = offsets_of(mesh, groups, graphs, place, model, instance);

    // Where a bump will add the whole slope, the normals stay as they were.
    std::vector<bool> turns(count);
    bool has_bumps = false;
    for (const auto& [corners, material] : mesh.triangles) {
        if (!graphs[material]) continue;
        const bool is_bumped = graphs[material]->displacement_method == DisplacementMethod::Both;
        has_bumps |= is_bumped;
        for (const std::uint32_t corner : corners) turns[corner] = turns[corner] || !is_bumped;
    }
    if (has_bumps) {
        Attribute& before = mesh.attributes.emplace_back(Attribute{"undisplaced"});
        for (const auto [x, y, z] : mesh.positions) before.values.push_back({x, y, z, 1});
    }
    const auto displace = [&](std::vector<Float3>& positions) {
        for (std::size_t vertex = 0; vertex < count; ++vertex)
            positions[vertex] = to_float3(to_vec3(positions[vertex]) + offsets[groups[vertex]]);
    };
    displace(mesh.positions);
    for (MeshKey& key : mesh.keys) displace(key.positions);
    if (mesh.normals.empty()) return mesh;
    const auto smoothing = first_alike(
        count, [&](std::uint32_t vertex) { return std::pair(groups[vertex], mesh.normals[vertex]); });
    const std::vector<Vec3> normals = group_normals(mesh, smoothing);
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
        if (!turns[vertex] || mesh.normals[vertex] == Float3{}) continue;
        const Vec3 turn = normals[smoothing[vertex]] - to_vec3(mesh.normals[vertex]);
        mesh.normals[vertex] = to_float3(normals[smoothing[vertex]]);
        for (MeshKey& key : mesh.keys) key.normals[vertex] = to_float3(to_vec3(key.normals[vertex]) + turn);
    }
    return mesh;
}

void require_room_for(double triangles) {
    if (triangles <= triangle_limit) return;
    throw InputError(
        "displacement would make more triangles than the limit of 100 million; give a longer edge_length, or "
        "in Blender a greater dicing rate");
}

}  // namespace

struct Displacer::Recipe {
    SharedList<Mesh> meshes;  // the source, and then the result
    Graphs graphs;
    Transform place;
    std::vector<Attribute> properties;
    std::uint32_t copy = 0;

    bool gives_same_as(const Recipe& other) const {
        return &meshes[0] == &other.meshes[0] && place == other.place && properties == other.properties &&
               copy == other.copy && std::ranges::equal(graphs, other.graphs, displace_alike);
    }
};

std::shared_ptr<const Model> Displacer::displaced(const PlacedModel& placed,
                                                  const std::vector<std::shared_ptr<const Recipe>>& before) {
    const Model& source = *placed.model;
    Graphs graphs;
    for (const MeshMaterial& own : source.materials) {
        const auto& graph = (placed.material ? *placed.material : own).graph;
        graphs.push_back(displaces(graph.get()) ? graph : nullptr);
    }
    if (std::ranges::count(graphs, nullptr) == std::ssize(graphs)) return placed.model;
    std::map<std::size_t, const Instance*> firsts;
    for (const Instance& instance : source.instances) firsts.emplace(instance.mesh, &instance);
    const auto moves = [&](const Triangle& triangle) { return graphs[triangle.material] != nullptr; };
    std::erase_if(firsts, [&](const auto& first) {
        const Mesh& mesh = source.meshes[first.first];
        return mesh.shape != MeshShape::Triangles || std::ranges::none_of(mesh.triangles, moves);
    });
    // Each mesh has a limit of its own, but many together could take all the memory before packing counts
    // them.
    double expected = triangle_count_;
    for (const auto& [index, instance] : firsts) {
        const Mesh& mesh = source.meshes[index];
        expected += expected_triangles(mesh, dicing_of(mesh, graphs),
                                       placed.placement.transform() * instance->transform);
    }
    require_room_for(expected);
    const auto model = std::make_shared<Model>(source);
    model->meshes = {};
    for (std::size_t index = 0; index < source.meshes.size(); ++index) {
        if (!firsts.contains(index)) {
            model->meshes.share(source.meshes, index);
            continue;
        }
        const Instance& instance = *firsts[index];
        Recipe recipe{.graphs = graphs,
                      .place = placed.placement.transform() * instance.transform,
                      .copy = instance.copy};
        recipe.meshes.share(source.meshes, index);
        if (instance.node >= 0) recipe.properties = source.nodes[instance.node].properties;
        const auto known =
            std::ranges::find_if(before, [&](const auto& other) { return recipe.gives_same_as(*other); });
        if (known != before.end()) {
            recipes_.push_back(*known);
        } else {
            recipe.meshes.push_back(
                displaced_mesh(source.meshes[index], graphs, recipe.place, source, instance));
            recipes_.push_back(std::make_shared<const Recipe>(std::move(recipe)));
        }
        model->meshes.share(recipes_.back()->meshes, 1);
        triangle_count_ += static_cast<double>(model->meshes[index].triangles.size());
        require_room_for(triangle_count_);
    }
    return model;
}

std::optional<Scene> Displacer::apply(const Scene& scene) {
    const auto before = std::exchange(recipes_, {});
    triangle_count_ = 0;
    if (std::ranges::none_of(graphs_of(scene), displaces)) return std::nullopt;
    Scene result = scene;
    std::map<std::pair<const Model*, const ShaderGraph*>, std::shared_ptr<const Model>> models;
    for (std::size_t index = 0; index < scene.models.size(); ++index) {
        const PlacedModel& placed = scene.models[index];
        if (placed.material && !displaces(placed.material->graph.get())) continue;
        auto& model = models[{placed.model.get(), placed.material ? placed.material->graph.get() : nullptr}];
        if (!model) model = displaced(placed, before);
        result.models[index].model = model;
    }
    return result;
}

}  // namespace equilux
