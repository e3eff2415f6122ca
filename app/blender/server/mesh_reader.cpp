#include "app/blender/server/mesh_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"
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

void require_below(std::span<const std::uint32_t> indices, std::size_t count) {
    if (std::ranges::any_of(indices, [&](std::uint32_t index) { return index >= count; }))
        throw InputError("a mesh has an index that is out of range");
}

}  // namespace

Mesh read_mesh(const Message& message) {
    const auto vertices = message.array<std::uint32_t>("corner_vertices");
    const auto triangles = message.array<std::array<std::uint32_t, 3>>("triangles");
    const auto materials = message.array<std::uint32_t>("materials");
    const std::size_t vertex_count = message.array<Float3>("positions").size();
    const auto positions = attribute_of<Float3>(message, "positions", vertex_count);
    const auto vertex_normals = attribute_of<Float3>(message, "vertex_normals", vertex_count);
    const auto normals = attribute_of<Float3>(message, "corner_normals", vertices.size());
    const auto colours = attribute_of<Float4>(message, "colours", vertices.size());
    const std::array uv_sets{attribute_of<Float2>(message, "uv0", vertices.size()),
                             attribute_of<Float2>(message, "uv1", vertices.size())};
    require_below(vertices, vertex_count);
    require_below(message.array<std::uint32_t>("triangles"), vertices.size());
    if (triangles.empty() || materials.size() != triangles.size())
        throw InputError("a mesh needs triangles, and a material for each");

    // The copies of each vertex are a linked list, and each copy stands for one of its corners.
    std::vector<std::uint32_t> newest(vertex_count, no_vertex), older, corners;
    const auto alike = [&](std::uint32_t one, std::uint32_t other) {
        const auto same = [&](auto items) { return items.empty() || items[one] == items[other]; };
        return same(normals) && same(uv_sets[0]) && same(uv_sets[1]) && same(colours);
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
    gather(mesh.colours, colours, false);
    for (std::size_t set = 0; set < uv_sets.size(); ++set) gather(mesh.uv_sets[set], uv_sets[set], false);
    return mesh;
}

}  // namespace equilux::blender
