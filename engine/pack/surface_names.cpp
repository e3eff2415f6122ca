#include "engine/pack/surface_names.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "engine/pack/history.hpp"
#include "engine/pack/parts.hpp"
#include "engine/scene/names.hpp"

namespace equilux {

SurfaceNames::SurfaceNames(const Scene& scene, PackedScene packed)
    : packed_(std::move(packed)), instance_objects_(packed_.history->geometry.instance_objects()) {
    for (const Sphere* sphere : sphere_packing_order(scene, packed_.walls))
        spheres_.push_back(static_cast<std::uint32_t>(sphere - scene.spheres.data()));
    const std::vector<PlacedModel>& models = packed_.history->scene.models;
    SceneObjects objects(models);
    const auto names = names_of_materials(models);
    std::map<std::string, std::uint32_t> indices;
    for (std::uint32_t number = 0; number < models.size(); ++number) {
        const Model& model = *models[number].model;
        std::vector<std::uint32_t>& materials = materials_.emplace_back();
        for (std::size_t i = 0; i < model.materials.size(); ++i) {
            const auto [entry, is_new] = indices.try_emplace(
                names[number][i], objects.names.size() + spheres_.size() + material_names_.size());
            if (is_new) material_names_.push_back(entry->first);
            materials.push_back(entry->second);
        }
        for (std::uint32_t i = 0; i < model.instances.size(); ++i)
            instances_.push_back({number, i, objects.of_instance(number, model.instances[i])});
    }
    object_names_ = std::move(objects.names);
}

const Piece& SurfaceNames::piece_of(int id) const {
    const std::uint32_t triangle = id - kernel::FIRST_TRIANGLE;
    return *std::prev(
        std::ranges::upper_bound(packed_.history->geometry.pieces(), triangle, {}, &Piece::first_triangle));
}

const SurfaceNames::PlacedInstance& SurfaceNames::instance_of(const Piece& piece, int instance) const {
    return instances_[instance < 0 ? piece.objects.front() : instance_objects_[instance]];
}

SurfaceNames::Indices SurfaceNames::of_hit(int id, int instance) const {
    if (id < kernel::FIRST_TRIANGLE) {
        const auto index = static_cast<std::uint32_t>(object_names_.size() + spheres_[id]);
        return {index, index};
    }
    const Piece& piece = piece_of(id);
    const PlacedInstance& placed = instance_of(piece, instance);
    const Triangle& triangle = piece.mesh->triangles[id - kernel::FIRST_TRIANGLE - piece.first_triangle];
    return {placed.object, materials_[placed.model][triangle.material]};
}

SurfaceNames::MeshPoint SurfaceNames::mesh_point(int id, int instance, double u, double v) const {
    const Piece& piece = piece_of(id);
    const PlacedInstance& placed = instance_of(piece, instance);
    // A mirrored piece was packed with two corners exchanged.
    if (piece.place.determinant() < 0) std::swap(u, v);
    return {placed.model,
            placed.instance,
            piece.mesh,
            &piece.mesh->triangles[id - kernel::FIRST_TRIANGLE - piece.first_triangle],
            {1 - u - v, u, v}};
}

std::string SurfaceNames::name(std::uint32_t index) const {
    if (index < object_names_.size()) return object_names_[index];
    const std::size_t sphere = index - object_names_.size();
    return sphere < spheres_.size() ? fmt::format("sphere {}", sphere)
                                    : material_names_[sphere - spheres_.size()];
}

}  // namespace equilux
