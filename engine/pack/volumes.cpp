#include "engine/pack/volumes.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "engine/graph/machine.hpp"
#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/graph_objects.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr std::size_t most_cells = 1 << 15, fewest_cells = 1 << 6, cells_in_all = 1 << 18;
constexpr float everywhere = 1e19F;

/// One medium in one place.
struct Filling {
    const MeshMaterial* material = nullptr;
    const Mesh* mesh = nullptr;
    Bounds box;  // in its object's space
    Transform place;
    Box world_box;
    Properties properties;
    kernel::Volume record{};

    const ShaderGraph* graph() const { return material->volume_graph(); }
    bool varies() const {
        const bool has_grids = mesh != nullptr && !mesh->grids.empty();
        return graph() != nullptr && (graph()->traits.volume.varies ||
                                      (has_grids && !graph()->traits.volume.read_attributes.empty()));
    }
};

/// From the unit cube.
Transform box_transform(const Bounds& box) {
    const Vec3 size = box.high - box.low;
    return {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}, box.low};
}

double mean_scale(const Transform& place) {
    return length(place.direction({1, 1, 1})) * std::numbers::inv_sqrt3;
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

kernel::MediumPoint medium_by_parameters(const MeshMaterial& material, const PackedScene& packed) {
    const auto rates = [&](Rgb colour) { return Vec3{colour.r, colour.g, colour.b} * material.medium; };
    const auto row = [](Vec3 rate) { return to_float4(rate * std::min(1.0, 1e15 / (length(rate) + 1))); };
    const kernel::float4 scattering = row(rates(material.medium_scattering));
    return {row(to_vec3(scattering) + rates(material.medium_absorption)), scattering,
            row(rates(material.medium_emission) * std::ldexp(1.0, -packed.exponent)), scattering,
            std::clamp(material.medium_anisotropy, -MOST_ANISOTROPY, MOST_ANISOTROPY)};
}

/// Depth first, halved along the longest side. The records are to follow the nodes, in the fillings' new
/// order.
void add_nodes(std::span<Filling> fillings, std::vector<kernel::VolumeNode>& nodes) {
    Box box;
    for (const Filling& filling : fillings) box.include(padded(filling.world_box));
    const std::size_t index = nodes.size();
    nodes.push_back({{box.low[0], box.low[1], box.low[2]},
                     0,
                     {box.high[0], box.high[1], box.high[2]},
                     fillings.size() == 1 ? 1U : 0U});
    if (fillings.size() > 1) {
        const auto axis =
            std::ranges::max({0, 1, 2}, {}, [&](int side) { return box.high[side] - box.low[side]; });
        std::ranges::stable_sort(fillings, {}, [&](const Filling& one) {
            return one.world_box.low[axis] + one.world_box.high[axis];
        });
        add_nodes(fillings.first(fillings.size() / 2), nodes);
        add_nodes(fillings.subspan(fillings.size() / 2), nodes);
    }
    nodes[index].end = static_cast<kernel::uint>(nodes.size());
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

/// Finds where the scene's media are.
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

/// Runs a filling's program on the host.
class MediumProbe {
public:
    MediumProbe(const Filling& filling, const PackedScene& packed, const Tables& tables)
        : program_(tables.graphs.data() + filling.record.program) {
        const kernel::KernelData& data = packed.data;
        start_ = GraphRunner(packed, tables).point_at({}, {0, 0, -1});
        std::tie(start_.eye, start_.corner, start_.across, start_.up, start_.forward) =
            std::tie(data.eye, data.corner, data.across, data.up, data.forward);
        kernel::GraphObject object =
            records<kernel::GraphObject>(tables.graph_objects)[filling.record.object];
        if (filling.graph()->traits.volume.reads_placement) {
            place_ = filling.place;
        } else {
            // In its own space, so that every copy gives the same bits.
            std::ranges::copy(matrix_rows({}), object.to_world);
            std::ranges::copy(matrix_rows({}), object.to_object);
        }
        object_.edit().resize(sizeof object / sizeof(kernel::float4));
        write_graph_object(object_, 0, object, filling.properties);
    }

    kernel::MediumPoint operator()(Vec3 own, std::uint32_t random) const {
        constexpr std::array<kernel::uint, 4> rays{kernel::PATH_CAMERA, kernel::PATH_SHADOW,
                                                   kernel::PATH_DIFFUSE | kernel::PATH_REFLECTION,
                                                   kernel::PATH_GLOSSY | kernel::PATH_TRANSMISSION};
        kernel::GraphPoint point = start_;
        point.object = records<kernel::GraphObject>(object_).data();
        point.position = to_float4(place_.point(own));
        const Vec3 back = to_vec3(point.eye) - to_vec3(point.position);
        point.ray_length = static_cast<float>(length(back));
        if (point.ray_length > 0) point.normal = point.true_normal = point.incoming = to_float4(unit(back));
        point.ray = {rays[random % rays.size()], random % rays.size() / 2 == 0 ? 0U : 1U};
        return kernel::medium_of_program(program_, &point, random);
    }

private:
    const kernel::float4* program_;
    Table object_;
    kernel::GraphPoint start_{};
    Transform place_;
};

/// A power of two, so that copies of about one size share their majorants.
double rough_scale(const Filling& filling) {
    return std::exp2(std::round(std::log2(mean_scale(filling.place) * filling.record.density_scale)));
}

MajorantKey key_of(const Filling& filling, const PackedScene& packed, const Tables& tables) {
    MajorantKey key{filling.graph(), filling.mesh, {rough_scale(filling)}};
    const auto add = [&](std::initializer_list<Vec3> vectors) {
        for (const Vec3 vector : vectors)
            key.numbers.insert(key.numbers.end(), {vector.x, vector.y, vector.z});
    };
    add({filling.box.low, filling.box.high});
    const VolumeTraits& traits = filling.graph()->traits.volume;
    for (const auto& [name, value] : filling.properties) {
        if (traits.read_attributes.contains(name))
            key.numbers.insert(key.numbers.end(), {1.0 * name, value[0], value[1], value[2], value[3]});
    }
    if (traits.reads_placement) {
        add({filling.place.x, filling.place.y, filling.place.z, filling.place.origin, packed.anchor});
        key.numbers.push_back(
            records<kernel::GraphObject>(tables.graph_objects)[filling.record.object].random);
    }
    const kernel::KernelData& data = packed.data;
    if (traits.reads_camera)
        add({to_vec3(data.eye), to_vec3(data.corner), to_vec3(data.across), to_vec3(data.up)});
    return key;
}

/// Gives each its program, or its medium if no ray needs to run that.
void add_media(std::span<Filling> fillings, PackedImages& images, PackedScene& packed, Tables& tables) {
    std::map<const ShaderGraph*, kernel::uint> programs;
    for (Filling& filling : fillings) {
        kernel::Volume& record = filling.record;
        const ShaderGraph* graph = filling.graph();
        if (graph == nullptr) {
            record.even = medium_by_parameters(*filling.material, packed);
        } else {
            if (!programs.contains(graph))
                programs[graph] = pack_program(graph->volume_program, tables.graphs, images, packed, tables);
            record.program = programs[graph];
            if (graph->traits.volume.reads_camera) packed.data.medium_camera_program = record.program;
            if (filling.varies() || graph->traits.volume.differs_by_ray) {
                packed.features.volume_graphs = true;
                continue;
            }
            record.even = MediumProbe(filling, packed, tables)({}, 0);
            record.even.emission =
                to_float4(to_vec3(record.even.emission) * std::ldexp(1.0, -packed.exponent));
            record.program = kernel::NO_PROGRAM;
        }
        for (kernel::float4* rates : {&record.even.extinction, &record.even.scattering,
                                      &record.even.kept_scattering, &record.even.emission})
            *rates = to_float4(to_vec3(*rates) * record.density_scale);
    }
}

/// Adds them to the end of the table.
KnownMajorants add_majorants(std::span<Filling> fillings, const KnownMajorants& known,
                             const PackedScene& packed, Tables& tables) {
    std::map<MajorantKey, std::vector<Filling*>> groups;
    std::vector<const decltype(groups)::value_type*> in_order;  // which addresses must not decide
    for (Filling& filling : fillings) {
        if (!filling.varies()) continue;
        const auto [group, is_new] = groups.try_emplace(key_of(filling, packed, tables));
        group->second.push_back(&filling);
        if (is_new) in_order.push_back(&*group);
    }
    KnownMajorants used;
    for (const auto* group : in_order) {
        const std::size_t cell_count =
            std::clamp(std::bit_floor(cells_in_all / groups.size()), fewest_cells, most_cells);
        MajorantKey key = group->first;
        key.numbers.push_back(static_cast<double>(cell_count));
        const Filling& first = *group->second.front();
        MajorantSource source{first.box, rough_scale(first), {}, MediumProbe(first, packed, tables)};
        if (first.mesh != nullptr) source.grids = first.mesh->grids;
        const auto& grid = used[key] =
            known.contains(key) ? known.at(key)
                                : std::make_shared<MajorantGrid>(find_majorants(source, cell_count));
        for (Filling* filling : group->second) {
            filling->record.first_majorant_row = static_cast<kernel::uint>(tables.volumes.size());
            std::ranges::copy(grid->cells, filling->record.cells);
            filling->record.first_glow_majorant = static_cast<kernel::uint>(grid->glow_majorants.size());
        }
        std::vector<kernel::Majorant> both = grid->majorants;
        both.insert(both.end(), grid->glow_majorants.begin(), grid->glow_majorants.end());
        append_all(tables.volumes, std::span(both));
    }
    return used;
}

}  // namespace

KnownMajorants pack_volumes(const Scene& scene, std::span<const Piece> pieces, const Bounds& bounds,
                            const KnownMajorants& known, LocalTreePacker& trees, PackedImages& images,
                            PackedScene& packed, Tables& tables) {
    if (!packed.features.volumes) return {};
    FillingFinder finder(scene, trees, packed, tables);
    finder.add_meshes(pieces);
    finder.add_spheres();
    finder.add_atmosphere(bounds);
    std::vector<Filling>& fillings = finder.fillings;
    if (fillings.empty()) return {};

    std::vector<kernel::VolumeNode> nodes;
    add_nodes(fillings, nodes);
    constexpr std::size_t rows_each = sizeof(kernel::Volume) / sizeof(kernel::float4);
    const std::size_t first_row = nodes.size() * sizeof(kernel::VolumeNode) / sizeof(kernel::float4);
    std::size_t row = first_row;
    for (kernel::VolumeNode& node : nodes) {
        if (node.volume != 0) node.volume = static_cast<kernel::uint>(std::exchange(row, row + rows_each));
    }
    append_all(tables.volumes, std::span(nodes));
    tables.volumes.edit().resize(row);

    add_media(fillings, images, packed, tables);
    KnownMajorants used = add_majorants(fillings, known, packed, tables);
    for (std::size_t i = 0; i < fillings.size(); ++i)
        std::memcpy(tables.volumes.edit(RowRange{first_row + i * rows_each, rows_each}).data(),
                    &fillings[i].record, sizeof(kernel::Volume));
    return used;
}

}  // namespace equilux
