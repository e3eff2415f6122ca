#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/pack/materials.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

// One BVH is quicker to walk than two levels, so a repeated mesh is copied while that costs little.
constexpr std::size_t cheap_copies = 10'000;

/// A mesh with its finishes, and everywhere that it stands.
struct Usage {
    const Mesh* mesh = nullptr;
    std::shared_ptr<const std::vector<std::uint32_t>> materials;  // for each of its model's materials
    std::vector<Transform> places;
};

std::array<kernel::float4, 3> matrix_rows(const Transform& map) {
    return {to_float4({map.x.x, map.y.x, map.z.x}, map.origin.x),
            to_float4({map.x.y, map.y.y, map.z.y}, map.origin.y),
            to_float4({map.x.z, map.y.z, map.z.z}, map.origin.z)};
}

float two_levels(float low, float high) {
    const auto level = [](float value) {
        return static_cast<std::uint32_t>(std::lrint(65535 * std::clamp(value, 0.0F, 1.0F)));
    };
    return std::bit_cast<float>(level(low) | level(high) << 16);
}

Vec3 unit_or_zero(Vec3 vector) {
    const double square = dot(vector, vector);
    return square > 0 ? vector * (1 / std::sqrt(square)) : vector;
}

template <typename Value>
Value attribute(const std::vector<Value>& values, std::size_t vertex, Value otherwise = {}) {
    return values.empty() ? otherwise : values[vertex];
}

class MeshPacker {
public:
    MeshPacker(PackedScene& packed, Tables& tables) : packed_(packed), tables_(tables) {}

    void pack(const Usage& usage, std::vector<BvhLeaf>& leaves) {
        // Light sampling needs each glowing triangle by itself.
        const bool glows = std::ranges::any_of(usage.mesh->triangles, [&](const Triangle& triangle) {
            return material_at((*usage.materials)[triangle.material]).emission.w > 0;
        });
        const std::size_t copies = usage.mesh->triangles.size() * (usage.places.size() - 1);
        if (glows || copies <= cheap_copies) {
            for (const Transform& place : usage.places) add_triangles(usage, place, leaves);
        } else {
            add_instances(usage, leaves);
        }
    }

    std::span<const std::uint32_t> emitters() const { return emitters_; }

private:
    const kernel::Material& material_at(std::uint32_t index) const {
        return records<kernel::Material>(tables_.materials)[index];
    }

    /// Returns the index of the first.
    std::uint32_t add_vertices(const Mesh& mesh, const Transform& place) {
        const std::size_t rows_each = packed_.features.textures ? 3 : 1;
        const auto first = static_cast<std::uint32_t>(tables_.vertices.size() / rows_each);
        const Transform inverse = place.inverse();
        for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
            const Vec3 normal = to_vec3(attribute(mesh.normals, vertex));
            const Float4 colour = attribute(mesh.colours, vertex, {1, 1, 1, 1});
            tables_.vertices.push_back(to_float4(
                unit_or_zero({dot(inverse.x, normal), dot(inverse.y, normal), dot(inverse.z, normal)})));
            if (rows_each == 1) continue;
            tables_.vertices.edit().back().w = two_levels(colour[0], colour[1]);
            const Float2 first_set = attribute(mesh.uv_sets[0], vertex),
                         second_set = attribute(mesh.uv_sets[1], vertex);
            tables_.vertices.push_back({first_set[0], first_set[1], second_set[0], second_set[1]});
            // A tangent says nothing without the normal that it was made for.
            const auto [x, y, z, side] = normal == Vec3{} ? Float4{} : attribute(mesh.tangents, vertex);
            const bool reversed = (side < 0) != (place.determinant() < 0);
            tables_.vertices.push_back(
                to_float4(unit_or_zero(place.direction({x, y, z})) * (reversed ? 2 : 1)));
            tables_.vertices.edit().back().w = two_levels(colour[2], colour[3]);
        }
        return first;
    }

    void add_triangles(const Usage& usage, const Transform& place, std::vector<BvhLeaf>& leaves) {
        const Mesh& mesh = *usage.mesh;
        if (records<kernel::Triangle>(tables_.triangles).size() + mesh.triangles.size() > triangle_limit) {
            throw InputError(fmt::format(
                "the scene is over the limit of {} triangles, since each copy of a glowing mesh counts",
                triangle_limit));
        }
        const std::uint32_t first = add_vertices(mesh, place);
        const bool mirrored = place.determinant() < 0;
        for (const Triangle& source : mesh.triangles) {
            auto [i, j, k] = source.corners;
            if (mirrored) std::swap(j, k);
            const auto corner = [&](std::uint32_t index) {
                return to_float4(place.point(to_vec3(mesh.positions[index])));
            };
            kernel::Triangle triangle{corner(i),
                                      corner(j),
                                      corner(k),
                                      {first + i, first + j, first + k},
                                      (*usage.materials)[source.material]};
            if (area_vector(triangle) == Vec3{}) continue;
            triangle.b.w =
                material_at(triangle.material).modes >> kernel::MAPS == kernel::ALPHA_OPAQUE ? 0 : 1;
            const bool glows = material_at(triangle.material).emission.w > 0;
            triangle.c.w = std::bit_cast<float>(glows ? static_cast<int>(emitters_.size()) : -1);
            const std::uint32_t index = append(tables_.triangles, triangle);
            if (glows) emitters_.push_back(kernel::FIRST_TRIANGLE + index);
            leaves.push_back(
                leaf_around({triangle.a, triangle.b, triangle.c}, kernel::FIRST_TRIANGLE + index));
            packed_.features.triangles = true;
        }
    }

    void add_instances(const Usage& usage, std::vector<BvhLeaf>& leaves) {
        std::vector<BvhLeaf> own;
        add_triangles(usage, {}, own);
        if (own.empty()) return;
        Bounds box;
        for (const BvhLeaf& leaf : own) {
            box.include(to_vec3(leaf.low));
            box.include(to_vec3(leaf.high));
        }
        kernel::Instance instance{.root = build_bvh(own, tables_.nodes)};
        for (const Transform& place : usage.places) {
            std::ranges::copy(matrix_rows(place.inverse()), instance.to_mesh);
            std::ranges::copy(matrix_rows(place), instance.to_world);
            Bounds placed;
            for (const Vec3 corner : box.corners()) placed.include(place.point(corner));
            const std::uint32_t index = append(tables_.instances, instance);
            leaves.push_back(
                leaf_around({to_float4(placed.low), to_float4(placed.high)}, kernel::FIRST_INSTANCE + index));
        }
        packed_.features.instances = true;
    }

    static BvhLeaf leaf_around(std::initializer_list<kernel::float4> points, std::uint32_t id) {
        const auto extreme = [&](auto pick) {
            return Float3{pick(points, std::less{}, &kernel::float4::x).x,
                          pick(points, std::less{}, &kernel::float4::y).y,
                          pick(points, std::less{}, &kernel::float4::z).z};
        };
        return {extreme(std::ranges::min), extreme(std::ranges::max), ~static_cast<std::int32_t>(id)};
    }

    PackedScene& packed_;
    Tables& tables_;
    std::vector<std::uint32_t> emitters_;
};

/// In the order of their first use, so that a scene always packs to the same bytes.
std::vector<Usage> find_usages(const Scene& scene, PackedScene& packed, Tables& tables) {
    MaterialPacker packer(packed, tables);
    std::vector<Usage> usages;
    std::map<const Model*, std::size_t> first_usages;
    for (const PlacedModel& placed : scene.models) {
        const Model& model = *placed.model;
        const std::size_t first =
            placed.material ? usages.size() : first_usages.emplace(&model, usages.size()).first->second;
        if (first == usages.size()) {
            std::vector<std::uint32_t> materials;
            materials.reserve(model.materials.size());
            for (const MeshMaterial& own : model.materials) {
                materials.push_back(placed.material && !materials.empty()
                                        ? materials.front()
                                        : packer.add(placed.material.value_or(own), model));
            }
            const auto shared = std::make_shared<const std::vector<std::uint32_t>>(std::move(materials));
            for (const Mesh& mesh : model.meshes) {
                usages.push_back({&mesh, shared});
                packed.features.textures |= !mesh.colours.empty();
            }
        }
        const Transform placement = Transform{.origin = packed.anchor * -1} * placed.placement.transform();
        for (const Instance& instance : model.instances)
            usages[first + instance.mesh].places.push_back(placement * instance.transform);
    }
    std::erase_if(usages, [](const Usage& usage) { return usage.places.empty(); });
    return usages;
}

}  // namespace

void pack_models(const Scene& scene, PackedScene& packed, Tables& tables, std::vector<BvhLeaf>& leaves) {
    MeshPacker packer(packed, tables);
    for (const Usage& usage : find_usages(scene, packed, tables)) packer.pack(usage, leaves);
    append_all(tables.emitters, packer.emitters());
    packed.data.emitter_count = static_cast<kernel::uint>(packer.emitters().size());
}

}  // namespace equilux
