#include "engine/io/blend/mesh_messages.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/io/blend/grid_messages.hpp"
#include "engine/scene/shapes.hpp"

namespace equilux::blender {

namespace {

constexpr std::uint32_t no_vertex = UINT32_MAX;
// The tip of a cone has a normal for each face, and searching them all would take quadratic time.
constexpr int longest_search = 16;

void require_below(std::span<const std::uint32_t> indices, std::size_t count) {
    if (std::ranges::any_of(indices, [&](std::uint32_t index) { return index >= count; }))
        throw InputError("a mesh has an index that is out of range");
}

/// The arrays that change as a mesh deforms.
struct PoseArrays {
    std::span<const Float3> positions, vertex_normals, corner_normals;
};

/// The mesh's own, and then those of its keys.
std::vector<PoseArrays> poses_of(const Message& message) {
    const std::size_t vertices = message.array<Float3>("positions").size();
    const std::size_t corners = message.array<std::uint32_t>("corner_vertices").size();
    const std::size_t keys = message.header.value("keys", std::size_t{0});
    std::vector<PoseArrays> poses;
    for (std::size_t i = 0; i <= keys; ++i) {
        const std::string prefix = i == 0 ? "" : "key" + std::to_string(i - 1) + ":";
        poses.push_back({message.numbers<Float3>(prefix + "positions", vertices),
                         message.numbers<Float3>(prefix + "vertex_normals", vertices),
                         message.numbers<Float3>(prefix + "corner_normals", corners)});
        const auto differs = [&](auto array) { return (poses[i].*array).size() != (poses[0].*array).size(); };
        if (keys == 1 || differs(&PoseArrays::positions) || differs(&PoseArrays::vertex_normals) ||
            differs(&PoseArrays::corner_normals))
            throw InputError("a mesh that deforms needs two keys or more, each with its own arrays");
    }
    return poses;
}

/// Blender keeps normals and attributes for each corner of a face, and a Mesh keeps them
/// for each vertex, so a vertex is split wherever its corners differ. Throws InputError.
Mesh read_triangles(const Message& message) {
    const auto vertices = message.array<std::uint32_t>("corner_vertices");
    const auto triangles = message.array<std::array<std::uint32_t, 3>>("triangles");
    const auto materials = message.array<std::uint32_t>("materials");
    const std::vector<PoseArrays> poses = poses_of(message);
    const std::size_t vertex_count = poses[0].positions.size();
    std::vector<std::pair<std::string, std::span<const Float4>>> attributes;
    for (const std::string& name : message.names_after("attribute:"))
        attributes.emplace_back(name, message.numbers<Float4>("attribute:" + name, vertices.size()));
    require_below(vertices, vertex_count);
    require_below(message.array<std::uint32_t>("triangles"), vertices.size());
    if (triangles.empty() || materials.size() != triangles.size())
        throw InputError("a mesh needs triangles, and a material for each");

    // The copies of each vertex are a linked list, and each copy stands for one of its corners.
    std::vector<std::uint32_t> newest(vertex_count, no_vertex), older, corners;
    const auto alike = [&](std::uint32_t one, std::uint32_t other) {
        const auto same = [&](auto items) { return items.empty() || items[one] == items[other]; };
        return std::ranges::all_of(poses, same, &PoseArrays::corner_normals) &&
               std::ranges::all_of(std::views::values(attributes), same);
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
    const auto gather_pose = [&](auto& target, const PoseArrays& pose) {
        gather(target.positions, pose.positions, true);
        const bool by_vertex = pose.corner_normals.empty();
        gather(target.normals, by_vertex ? pose.vertex_normals : pose.corner_normals, by_vertex);
    };
    gather_pose(mesh, poses[0]);
    for (std::size_t i = 1; i < poses.size(); ++i) gather_pose(mesh.keys.emplace_back(), poses[i]);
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

template <typename Item>
std::vector<Item> copy_of(const Message& message, const std::string& name, std::size_t count) {
    const std::span<const Item> items = message.numbers<Item>(name, count);
    return {items.begin(), items.end()};
}

Mesh read_round_shapes(const Message& message, bool are_curves) {
    const std::size_t count = message.array<Float3>("positions").size();
    auto positions = copy_of<Float3>(message, "positions", count);
    auto radii = copy_of<float>(message, "radii", count);
    const auto point_counts = message.array<std::uint32_t>("point_counts");
    const auto materials = message.array<std::uint32_t>("materials");
    if (materials.size() != point_counts.size()) throw InputError("each strand needs a material");
    Mesh mesh = are_curves ? curve_mesh(std::move(positions), std::move(radii), point_counts)
                           : point_mesh(std::move(positions), std::move(radii));
    for (std::size_t strand = 0, segment = 0; are_curves && strand < point_counts.size(); ++strand) {
        for (std::uint32_t i = 1; i < point_counts[strand]; ++i)
            mesh.triangles[segment++].material = materials[strand];
    }
    for (const std::string& name : message.names_after("attribute:"))
        mesh.attributes.push_back({name, copy_of<Float4>(message, "attribute:" + name, count)});
    const std::vector<PoseArrays> poses = poses_of(message);
    for (std::size_t i = 1; i < poses.size(); ++i)
        mesh.keys.push_back({{poses[i].positions.begin(), poses[i].positions.end()}});
    return mesh;
}

}  // namespace

Mesh mesh_of(const Message& message) {
    const std::string shape = message.header.value("shape", "triangles");
    if (shape == "triangles") return read_triangles(message);
    if (shape == "curves" || shape == "points") return read_round_shapes(message, shape == "curves");
    if (shape != "vdb" && shape != "voxels") throw InputError("a mesh is of no known shape");
    Mesh box = grid_box(shape == "vdb" ? grids_in_file(message) : grids_in_box(message));
    box.medium_scales = message.header.value("medium_scales", false);
    return box;
}

}  // namespace equilux::blender
