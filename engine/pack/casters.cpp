#include "engine/pack/casters.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "engine/pack/rows.hpp"
#include "kernels/photon/layout.h"

namespace equilux {

namespace {

double weight_of(int flags) {
    return (flags & kernel::SURFACE_STRONG_CASTER) != 0 ? 1
           : (flags & kernel::SURFACE_CASTER) != 0      ? faint_caster_weight
                                                        : 0;
}

double weight_of_sphere(const Tables& tables, std::size_t sphere) {
    const kernel::CompactMaterial& material = material_of_sphere(tables, sphere);
    if (material.kind != kernel::KIND_RECORD)
        return material.kind == kernel::KIND_MIRROR || material.kind == kernel::KIND_GLASS ? 1 : 0;
    const auto record = static_cast<std::size_t>(material.transparency);
    return weight_of(records<kernel::Material>(tables.materials)[record].surface_flags);
}

/// About what a map multiplies areas by.
double area_scale(const Transform& map) {
    return (length(cross(map.x, map.y)) + length(cross(map.y, map.z)) + length(cross(map.z, map.x))) / 3;
}

std::vector<double> triangle_weights(const Mesh& mesh, std::span<const double> material_weights) {
    std::vector<double> weights;
    weights.reserve(mesh.triangles.size());
    for (const Triangle& triangle : mesh.triangles) {
        const auto corner = [&](int index) { return to_vec3(mesh.positions[triangle.corners[index]]); };
        weights.push_back(material_weights[triangle.material] *
                          length(cross(corner(1) - corner(0), corner(2) - corner(0))) / 2);
    }
    return weights;
}

}  // namespace

std::vector<kernel::uint> running_totals(std::span<const double> weights) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double scale = sum > 0 ? (UINT32_MAX - 16.0 - static_cast<double>(weights.size())) / sum : 0;
    std::vector<kernel::uint> totals{0};
    totals.reserve(weights.size() + 1);
    for (const double weight : weights)
        totals.push_back(totals.back() + (weight > 0 ? static_cast<kernel::uint>(weight * scale) + 1 : 0));
    return totals;
}

void CasterPacker::pack(std::span<const Piece> pieces, PackedScene& packed, Tables& tables) {
    const auto before = std::exchange(known_, {});
    // SmallptGPU's scenes are of spheres alone, whose samples are too cheap for photons to pay.
    if (!packed.features.light_tree() || packed.data.light_count == 0) return;

    std::vector<kernel::Caster> casters;
    std::vector<double> weights;
    for (std::size_t sphere = 0; sphere < packed.sphere_count; ++sphere) {
        const double radius = tables.spheres[sphere].w, weight = weight_of_sphere(tables, sphere);
        if (weight == 0) continue;
        casters.push_back({static_cast<int>(sphere), -1, 0, 1});
        weights.push_back(weight * 4 * std::numbers::pi * radius * radius);
    }

    std::vector<std::shared_ptr<const MeshWeights>> meshes;
    kernel::uint total_count = 0;
    std::map<const MeshWeights*, kernel::uint> first_totals;
    int next_instance = 0;
    for (const Piece& piece : pieces) {
        const int first_instance =
            std::exchange(next_instance, next_instance + static_cast<int>(piece.instances.size()));
        const auto casts = [&](std::uint32_t used) { return weight_of((*piece.materials)[used].flags) > 0; };
        if (!piece.is_plain() || std::ranges::none_of(piece.summary->materials, casts)) continue;
        Key key{piece.mesh, std::vector<double>(piece.summary->materials.back() + 1)};
        for (const std::uint32_t used : piece.summary->materials)
            key.second[used] = weight_of((*piece.materials)[used].flags);
        std::shared_ptr<const MeshWeights>& mesh = known_[key];
        if (!mesh && before.contains(key)) mesh = before.at(key);
        if (!mesh) {
            const std::vector<double> each = triangle_weights(*piece.mesh, key.second);
            mesh = std::make_shared<MeshWeights>(
                MeshWeights{running_totals(each), std::accumulate(each.begin(), each.end(), 0.0)});
        }
        const auto [place, is_new] = first_totals.emplace(mesh.get(), total_count);
        if (is_new) total_count += static_cast<kernel::uint>(meshes.emplace_back(mesh)->totals.size());
        const kernel::uint first_total = place->second;
        const auto add = [&](int instance, const Transform& map) {
            if (!(mesh->area * area_scale(map) > 0)) return;
            casters.push_back({kernel::FIRST_TRIANGLE + static_cast<int>(piece.first_triangle), instance,
                               first_total, static_cast<kernel::uint>(piece.mesh->triangles.size())});
            weights.push_back(mesh->area * area_scale(map));
        };
        if (!piece.is_instanced()) add(-1, piece.place);
        for (std::size_t index = 0; index < piece.instances.size(); index += piece.steps)
            add(first_instance + static_cast<int>(index), piece.instances[index + piece.steps / 2]);
    }
    if (casters.empty()) return;

    if (meshes != packed_meshes_) {
        std::vector<kernel::uint> joined;
        for (const auto& mesh : meshes) joined.insert(joined.end(), mesh->totals.begin(), mesh->totals.end());
        shape_totals_ = {};
        append_all(shape_totals_, std::span(joined));
        packed_meshes_ = std::move(meshes);
    }
    tables.shape_totals = shape_totals_;
    const std::vector<kernel::uint> totals = running_totals(weights);
    append_all(tables.casters, std::span(casters));
    append_all(tables.caster_totals, std::span(totals));
    packed.caster_count = static_cast<std::uint32_t>(casters.size());
}

}  // namespace equilux
