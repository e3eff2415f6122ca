#include "engine/pack/fillings.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr float everywhere = 1e19F;

/// From the unit cube.
Transform box_transform(const Bounds& box) {
    const Vec3 size = box.high - box.low;
    return {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}, box.low};
}

/// Whether the triangles of that material, or all, are just the six sides of their bounds.
bool is_box(const Mesh& mesh, std::optional<std::uint32_t> material, const Bounds& box) {
    constexpr std::size_t most_triangles = 1024;
    if (!mesh.keys.empty() || mesh.triangles.size() > most_triangles) return false;
    const Transform to_cube = box_transform(box).inverse();
    double area = 0;
    for (const Triangle& triangle : mesh.triangles) {
        if (material && triangle.material != material) continue;
        const auto corner = [&](int index) {
            return to_cube.point(to_vec3(mesh.positions[triangle.corners[index]])) - Vec3{0.5, 0.5, 0.5};
        };
        const Vec3 middle = (corner(0) + corner(1) + corner(2)) * (1.0 / 3);
        if (std::max({std::abs(middle.x), std::abs(middle.y), std::abs(middle.z)}) < 0.5 - 1e-6) return false;
        area += length(cross(corner(1) - corner(0), corner(2) - corner(0))) / 2;
    }
    return std::abs(area - 6) < 1e-4;
}

/// Fog that varies needs a grid, and so ends some way outside the scene and the eye. It grows towards the eye
/// in strides, so that most views share their majorants.
Bounds reach_of_fog(const Scene& scene, Bounds bounds, const std::vector<std::uint32_t>& walls) {
    for (std::uint32_t index = 0; index < scene.spheres.size(); ++index) {
        const Sphere& sphere = scene.spheres[index];
        if (std::ranges::find(walls, index) != walls.end()) continue;
        for (const double side : {-1, 1})
            bounds.include(sphere.centre + Vec3{1, 1, 1} * (side * sphere.radius));
    }
    if (bounds.empty()) bounds.include(Vec3{});
    const Vec3 size = bounds.high - bounds.low;
    const Vec3 spare = size * 0.5 + Vec3{1, 1, 1} * (0.05 * length(size) + 10);
    const auto past = [&](Vec3 gap) {
        const auto along = [](double way, double stride) {
            return stride * std::max(1.0, std::ceil(way / stride + 0.25));
        };
        return Vec3{along(gap.x, spare.x), along(gap.y, spare.y), along(gap.z, spare.z)};
    };
    return {bounds.low - past(bounds.low - scene.camera.eye),
            bounds.high + past(scene.camera.eye - bounds.high)};
}

class FillingFinder {
public:
    FillingFinder(const Scene& scene, LocalTreePacker& trees, PackedScene& packed, Tables& tables)
        : scene_(scene), trees_(trees), packed_(packed), tables_(tables) {
        for (const PlacedModel& placed : scene.models) {
            for (const Instance& instance : placed.model->instances)
                objects_.emplace_back(&placed, &instance);
        }
    }

    void add_meshes(std::span<const Piece> pieces) {
        std::size_t first_instance = 0;
        for (const Piece& piece : pieces) {
            if (piece.mesh->shape == MeshShape::Triangles) add_mesh(piece, first_instance);
            first_instance += piece.instances.size();
        }
    }

    void add_spheres() {
        if (!packed_.features.sphere_records) return;
        const std::vector<const Sphere*> order = sphere_packing_order(scene_, packed_.walls);
        for (std::size_t index = packed_.data.first_with_record; index < order.size(); ++index) {
            const MeshMaterial& material = order[index]->surface->materials[0];
            if (!material.has_medium()) continue;
            const auto [x, y, z, radius] = tables_.spheres[index];
            const Placement place{.scale = Vec3{1, 1, 1} * radius, .position{x, y, z}};
            add({&material,
                 nullptr,
                 {{-1, -1, -1}, {1, 1, 1}},
                 place.transform(),
                 box_around({x, y, z}, radius),
                 {},
                 {.boundary = kernel::BOUNDARY_SPHERE,
                  .instance = -1,
                  .object = static_cast<kernel::uint>(index - packed_.data.first_with_record)}});
        }
    }

    void add_atmosphere(const Bounds& models) {
        if (!scene_.atmosphere || !scene_.atmosphere->has_medium()) return;
        const ShaderGraph* graph = scene_.atmosphere->volume_graph();
        const Transform axes =
            graph != nullptr && graph->z_up ? Transform{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}} : Transform{};
        Filling filling{&*scene_.atmosphere,
                        nullptr,
                        {},
                        Transform{.origin = packed_.anchor * -1} * axes,
                        box_around({}, everywhere)};
        filling.record = {.boundary = kernel::BOUNDARY_NONE, .instance = -1};
        const Bounds reach = reach_of_fog(scene_, models, packed_.walls);
        for (const Vec3 corner : {reach.low, reach.high}) filling.box.include(axes.inverse().point(corner));
        if (filling.varies()) filling.record.boundary = kernel::BOUNDARY_BOX;
        if (graph != nullptr) {
            constexpr std::size_t rows = sizeof(kernel::GraphObject) / sizeof(kernel::float4);
            tables_.graph_objects.edit(tables_.graph_objects.size())
                .resize((tables_.graph_objects.size() + rows - 1) / rows * rows);
            filling.record.object =
                append(tables_.graph_objects, graph_object(filling.place, {{}, {1, 1, 1}}, 0));
        }
        add(std::move(filling));
    }

    std::vector<Filling> fillings;

private:
    void add_mesh(const Piece& piece, std::size_t first_instance) {
        const MeshSummary& summary = *piece.summary;
        const auto packed_index = [&](std::uint32_t material) { return (*piece.materials)[material].index; };
        // A material that replaces several fills the whole mesh, whose parts would each be open.
        if (std::ranges::adjacent_find(summary.materials, std::not_equal_to{}, packed_index) ==
            summary.materials.end()) {
            if (!summary.materials.empty()) add_part(piece, std::nullopt, summary.bounds, first_instance);
            return;
        }
        for (std::size_t i = 0; i < summary.materials.size(); ++i) {
            const Box& box = summary.material_boxes[i];
            add_part(piece, summary.materials[i], {to_vec3(box.low), to_vec3(box.high)}, first_instance);
        }
    }

    /// The triangles of one material, or all.
    void add_part(const Piece& piece, std::optional<std::uint32_t> part, const Bounds& box,
                  std::size_t first_instance) {
        const std::uint32_t material = part.value_or(piece.summary->materials.front());
        if (((*piece.materials)[material].flags & kernel::SURFACE_MEDIUM) == 0 ||
            !box_transform(box).is_invertible())
            return;
        kernel::Volume record{.boundary = kernel::BOUNDARY_BOX,
                              .instance = -1,
                              .object = packed_.data.first_mesh_object + piece.number};
        if (!is_box(*piece.mesh, part, box)) {
            const auto [tree, is_inverted] = trees_.add(piece, part, tables_);
            record.tree = tree;
            record.boundary = is_inverted ? kernel::BOUNDARY_INVERTED_MESH : kernel::BOUNDARY_MESH;
            packed_.features.volume_meshes = true;
        }
        for (std::size_t first = 0; first < piece.places().size(); first += piece.steps) {
            const auto [placed, instance] = objects_[piece.objects[first]];
            Filling filling{placed->material ? &*placed->material : &placed->model->materials[material],
                            piece.mesh,
                            box,
                            piece.places()[first],
                            {},
                            {},
                            record};
            for (const Transform& step : piece.places().subspan(first, piece.steps))
                filling.world_box.include(placed_box({to_float3(box.low), to_float3(box.high)}, step));
            filling.properties = properties_of(*placed->model, *instance);
            if (piece.is_instanced()) {
                filling.record.instance = static_cast<int>(first_instance + first);
                filling.record.object = packed_.data.first_instance_object + filling.record.instance;
            }
            add(std::move(filling));
        }
    }

    void add(Filling filling) {
        const MeshMaterial& material = *filling.material;
        kernel::Volume& record = filling.record;
        const Transform from_box =
            (record.instance < 0 ? filling.place : Transform{}) * box_transform(filling.box);
        std::ranges::copy(matrix_rows(from_box.inverse()), record.to_box);
        record.flags = visibility_flags(material);
        record.density_scale = filling.mesh != nullptr && filling.mesh->medium_scales
                                   ? static_cast<float>(1 / mean_scale(filling.place))
                                   : 1;
        fillings.push_back(std::move(filling));
    }

    const Scene& scene_;
    LocalTreePacker& trees_;
    PackedScene& packed_;
    Tables& tables_;
    std::vector<std::pair<const PlacedModel*, const Instance*>> objects_;
};

}  // namespace

double mean_scale(const Transform& place) {
    return length(place.direction({1, 1, 1})) * std::numbers::inv_sqrt3;
}

std::vector<Filling> find_fillings(const Scene& scene, std::span<const Piece> pieces, const Bounds& models,
                                   LocalTreePacker& trees, PackedScene& packed, Tables& tables) {
    FillingFinder finder(scene, trees, packed, tables);
    finder.add_meshes(pieces);
    finder.add_spheres();
    finder.add_atmosphere(models);
    return std::move(finder.fillings);
}

}  // namespace equilux
