#include "engine/pack/volumes.hpp"

#include <algorithm>
#include <utility>

#include "engine/graph/machine.hpp"
#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/fillings.hpp"
#include "engine/pack/graph_objects.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr std::size_t most_cells = 1 << 15, fewest_cells = 1 << 6, cells_in_all = 1 << 18;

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
    std::vector<Filling> fillings = find_fillings(scene, pieces, bounds, trees, packed, tables);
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
