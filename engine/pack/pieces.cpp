#include "engine/pack/pieces.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

// One BVH is quicker to traverse than two levels, so a repeated mesh is copied while that adds few triangles:
// this many for the mesh, and this many for the scene.
constexpr std::size_t cheap_copies = 10'000, cheap_copies_in_all = 200'000;

MeshSummary summarise(const Mesh& mesh) {
    std::map<std::uint32_t, Box> boxes;
    auto last = boxes.end();
    for (const Triangle& triangle : mesh.triangles) {
        if (last == boxes.end() || last->first != triangle.material)
            last = boxes.try_emplace(triangle.material).first;
        for (const std::uint32_t corner : triangle.corners) {
            const float radius = mesh.radii.empty() ? 0 : mesh.radii[corner];
            last->second.include(box_around(mesh.positions[corner], radius));
            for (const MeshKey& key : mesh.keys)
                last->second.include(box_around(key.positions[corner], radius));
        }
    }
    MeshSummary summary;
    for (const auto& [material, box] : boxes) {
        summary.materials.push_back(material);
        summary.material_boxes.push_back(box);
        for (const Float3 corner : {box.low, box.high}) summary.bounds.include(to_vec3(corner));
    }
    return summary;
}

MaterialUse use_of(const MeshMaterial& source, const Model& model, MaterialPacker& packer,
                   const Tables& tables) {
    const std::uint32_t index = packer.add(source, model);
    const Texture* map = source.graph ? nullptr : tangent_map(source);
    const kernel::Material& material = records<kernel::Material>(tables.materials)[index];
    return {index, material.surface_flags, material.emission.w > 0,
            map != nullptr ? std::optional(*map) : std::nullopt};
}

std::shared_ptr<const std::vector<MaterialUse>> pack_materials(const PlacedModel& placed,
                                                               MaterialPacker& packer, const Tables& tables) {
    std::vector<MaterialUse> uses;
    uses.reserve(placed.model->materials.size());
    for (const MeshMaterial& own : placed.model->materials) {
        uses.push_back(placed.material && !uses.empty()
                           ? uses.front()
                           : use_of(placed.material ? *placed.material : own, *placed.model, packer, tables));
        uses.back().takes_vertex_colours = !placed.material;
    }
    return std::make_shared<const std::vector<MaterialUse>>(std::move(uses));
}

/// Each step is a record for every instance that deforms.
std::size_t steps_for_deforming(const Scene& scene) {
    constexpr std::size_t most_records = 1 << 20, fewest_steps = 16;
    std::size_t count = 1;
    for (const PlacedModel& placed : scene.models) {
        for (const Instance& instance : placed.model->instances)
            count += placed.model->meshes[instance.mesh].keys.empty() ? 0 : 1;
    }
    return std::clamp(std::bit_floor(most_records / count), fewest_steps, Motion::most_steps);
}

/// Each mesh with its materials, instanced everywhere that it stands, in the order of first use. The
/// instances that move have a piece of their own.
std::vector<Piece> find_usages(const Scene& scene, const MeshSummaries& summaries, PackedImages& images,
                               PackedScene& packed, Tables& tables) {
    MaterialPacker packer(packed, tables, images);
    std::vector<Piece> usages;
    std::map<const Model*, std::size_t> first_usages;
    const Motion still{.steps = steps_for_deforming(scene)}, &motion = scene.motion ? *scene.motion : still;
    const Transform from_anchor{.origin = packed.anchor * -1};
    std::uint32_t object = 0;
    for (std::size_t number = 0; number < scene.models.size(); ++number) {
        const PlacedModel& placed = scene.models[number];
        const Model& model = *placed.model;
        const std::size_t first =
            placed.material ? usages.size() : first_usages.emplace(&model, usages.size()).first->second;
        if (first == usages.size()) {
            const auto materials = pack_materials(placed, packer, tables);
            for (const Mesh& mesh : model.meshes) {
                for (const std::size_t steps : {std::size_t{1}, motion.steps})
                    usages.push_back(
                        {.mesh = &mesh, .materials = materials, .steps = static_cast<std::uint32_t>(steps)});
            }
        }
        const Transform placement = from_anchor * placed.placement.transform();
        for (std::size_t index = 0; index < model.instances.size(); ++index) {
            const Instance& instance = model.instances[index];
            const std::size_t usage = first + 2 * std::size_t{instance.mesh};
            if (const auto path = motion.paths.find({number, index}); path != motion.paths.end()) {
                for (const Transform& step : path->second)
                    usages[usage + 1].instances.push_back(from_anchor * step);
            } else if (usages[usage].deforms()) {
                std::vector<Transform>& steps = usages[usage + 1].instances;
                steps.insert(steps.end(), motion.steps, placement * instance.transform);
            } else {
                usages[usage].instances.push_back(placement * instance.transform);
            }
            for (Piece* piece : {&usages[usage], &usages[usage + 1]})
                piece->objects.resize(piece->instances.size(), object);
            ++object;
        }
    }
    std::erase_if(usages, [](const Piece& usage) { return !usage.is_instanced(); });
    for (Piece& usage : usages) {
        usage.summary = summaries.at(usage.mesh);
        packed.features.textures |= !usage.mesh->colours.empty();
        packed.features.culling |= !usage.mesh->back_to_back.empty();
        packed.features.curves |= usage.mesh->shape != MeshShape::Triangles;
        packed.features.deformation |= usage.deforms();
        packed.features.motion |= usage.deforms();
    }
    return usages;
}

std::size_t copied_triangles(const Piece& usage) {
    return usage.steps > 1 || !usage.is_plain() ? 0
                                                : usage.mesh->triangles.size() * (usage.instances.size() - 1);
}

/// The most triangles that copying one mesh may add.
std::size_t copy_limit(const std::vector<Piece>& usages) {
    std::map<std::size_t, std::size_t> totals;
    for (const Piece& usage : usages) totals[copied_triangles(usage)] += copied_triangles(usage);
    std::size_t limit = 0, total = 0;
    for (const auto& [each, together] : totals) {
        total += together;
        if (each > cheap_copies || total > cheap_copies_in_all) break;
        limit = each;
    }
    return limit;
}

}  // namespace

Box placed_box(const Box& box, const Transform& place) {
    Box placed;
    for (const Vec3 corner : Bounds{to_vec3(box.low), to_vec3(box.high)}.corners()) {
        const Float3 point = to_float3(place.point(corner));
        placed.include({point, point});
    }
    return placed;
}

MeshSummaries summarise_meshes(const Scene& scene, const MeshSummaries& known) {
    MeshSummaries summaries;
    for (const PlacedModel& placed : scene.models) {
        for (const Instance& instance : placed.model->instances) {
            const Mesh* mesh = &placed.model->meshes[instance.mesh];
            std::shared_ptr<const MeshSummary>& summary = summaries[mesh];
            if (summary) continue;
            summary = known.contains(mesh) ? known.at(mesh) : std::make_shared<MeshSummary>(summarise(*mesh));
        }
    }
    return summaries;
}

bool Piece::glows() const {
    return std::ranges::any_of(summary->materials,
                               [&](std::uint32_t used) { return (*materials)[used].glows; });
}

bool Piece::has_flag(int flag) const {
    return std::ranges::any_of(summary->materials,
                               [&](std::uint32_t used) { return ((*materials)[used].flags & flag) != 0; });
}

bool Piece::has_materials_of(const Piece& other) const {
    return summary->materials == other.summary->materials &&
           std::ranges::all_of(summary->materials, [&](std::uint32_t used) {
               return (*materials)[used] == (*other.materials)[used];
           });
}

std::vector<Piece> lay_out_pieces(const Scene& scene, const MeshSummaries& summaries, PackedImages& images,
                                  PackedScene& packed, Tables& tables) {
    std::vector<Piece> usages = find_usages(scene, summaries, images, packed, tables), pieces;
    const std::size_t limit = copy_limit(usages);
    std::size_t triangles = 0, vertices = 0;
    const auto add = [&](Piece piece) {
        piece.number = static_cast<std::uint32_t>(pieces.size());
        piece.first_triangle = static_cast<std::uint32_t>(triangles);
        piece.first_vertex = static_cast<std::uint32_t>(vertices);
        triangles += piece.mesh->triangles.size() * piece.key_count();
        vertices += piece.mesh->positions.size() * piece.key_count();
        if (triangles > triangle_limit || vertices > 3 * triangle_limit) {
            throw InputError(
                fmt::format("the scene is over the limit of {} triangles, since each copy of a glowing mesh "
                            "counts, and each key of one that deforms",
                            triangle_limit));
        }
        pieces.push_back(std::move(piece));
    };
    for (Piece& usage : usages) {
        // Light sampling needs each glowing triangle by itself. One that moves is left for rays to find.
        if (usage.steps > 1 || !usage.is_plain() || (!usage.glows() && copied_triangles(usage) > limit)) {
            add(std::move(usage));
            continue;
        }
        for (std::size_t i = 0; i < usage.instances.size(); ++i) {
            add({.mesh = usage.mesh,
                 .summary = usage.summary,
                 .materials = usage.materials,
                 .place = usage.instances[i],
                 .objects{usage.objects[i]}});
        }
    }
    return pieces;
}

}  // namespace equilux
