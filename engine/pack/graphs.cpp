#include "engine/pack/graphs.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/graph/machine.hpp"
#include "engine/pack/albedo_tables.hpp"
#include "engine/pack/materials.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr std::array<Float4, 2> empty_program{};
constexpr int world_map_width = 1024;  // a texel is narrower than the sun

}  // namespace

kernel::uint pack_program(const GraphProgram& program, Table& table, PackedImages& images,
                          PackedScene& packed, Tables& tables) {
    if (program.rows.empty()) return kernel::NO_PROGRAM;
    std::vector<Float4> rows = program.rows;
    for (const auto& [row, texture, image, is_srgb] : program.images) {
        const kernel::Texture record = pack_texture(texture, *image, images, packed, tables);
        std::memcpy(&rows[row], &record, sizeof record);
    }
    if (table.empty()) append_all(table, std::span<const Float4>(empty_program));
    const auto first = static_cast<kernel::uint>(table.size());
    append_all(table, std::span(rows));
    return first;
}

void start_graphs(const Scene& scene, PackedImages& images, PackedScene& packed, Tables& tables) {
    const std::vector<const ShaderGraph*> graphs = graphs_of(scene);
    // Light that comes out from under a surface is shaded as a graph's lobe is.
    if (graphs.empty() && !any_material(scene, has_subsurface)) return;
    Features& features = packed.features;
    features.graphs = features.only_graphs = features.deep_textures = true;
    features.layered_glass = features.clear_glass = features.solid_glass = true;
    packed.data.anchor = to_float4(packed.anchor, emission_row({1, 1, 1}, packed).x);
    tables.albedos = albedo_tables();
    append_all(tables.graphs, std::span<const Float4>(empty_program));  // which is NO_PROGRAM
    for (const ShaderGraph* graph : graphs) {
        for (const GraphProgram* program : {&graph->emission_program, &graph->volume_program}) {
            for (const auto& slot : program->images)
                pack_texture(slot.texture, *slot.image, images, packed, tables);
        }
    }
    if (const auto& world = scene.environment.graph)
        packed.data.world_program =
            pack_program(world->emission_program, tables.graphs, images, packed, tables);
}

kernel::GraphObject graph_object(const Transform& place, const Bounds& texture_space, std::uint32_t number) {
    const Vec3 size = texture_space.high - texture_space.low;
    // A flat mesh lies in the middle of its texture space.
    const auto extent = [](double length) { return length > 0 ? length : 2; };
    const Vec3 whole{extent(size.x), extent(size.y), extent(size.z)};
    kernel::GraphObject object{.texture_origin = to_float4(texture_space.centre() - whole * 0.5),
                               .texture_scale = to_float4({1 / whole.x, 1 / whole.y, 1 / whole.z})};
    std::ranges::copy(matrix_rows(place), object.to_world);
    std::ranges::copy(matrix_rows(place.inverse()), object.to_object);
    for (const std::uint32_t odd : {0x9e3779b9U, 0x85ebca6bU, 0xc2b2ae35U})
        number = ((number ^ number >> 15) + 1) * odd;
    object.random = static_cast<float>(number >> 8) * 0x1p-24F;
    return object;
}

kernel::GraphPoint GraphRunner::point_at(Vec3 position, Vec3 direction) const {
    const kernel::float4 back = to_float4(direction * -1);
    return {.position = to_float4(position),
            .anchor = to_float4(anchor_),
            .normal = back,
            .true_normal = back,
            .incoming = back,
            .eye = to_float4(anchor_ * -1),
            .corner{-0.5F, -0.5F, -1},
            .across{1, 0, 0},
            .up{0, 1, 0},
            .forward{0, 0, -1},
            .ray_length = 1,
            .ray{0, 1},
            .texels = records<kernel::uint>(tables_.texels).data(),
            .attributes = tables_.attributes.data()};
}

kernel::GraphPoint GraphRunner::point_on(const kernel::Triangle& triangle, const kernel::GraphObject& object,
                                         float u, float v) const {
    const Vec3 area = area_vector(triangle);
    kernel::GraphPoint point =
        point_at(to_vec3(triangle.a) * (1.0 - u - v) + to_vec3(triangle.b) * u + to_vec3(triangle.c) * v,
                 area == Vec3{} ? Vec3{0, -1, 0} : unit(area) * -1);
    point.u = u;
    point.v = v;
    point.object = &object;
    point.triangle = &triangle;
    return point;
}

Vec3 GraphRunner::light(const kernel::float4* program, kernel::GraphPoint point) const {
    const auto [red, green, blue, unused] =
        kernel::emission_of_program(program, &point, tables_.albedos.data());
    const auto level = [](double value) { return value > 0 ? std::min(value, largest_magnitude) : 0; };
    return {level(red), level(green), level(blue)};
}

Vec3 GraphRunner::vector(const kernel::float4* program, kernel::GraphPoint point) const {
    const Vec3 own = to_vec3(kernel::emission_of_program(program, &point, tables_.albedos.data()));
    if (!(length(own) < largest_magnitude)) return {};
    return point.is_z_up != 0 ? Vec3{own.x, own.z, -own.y} : own;
}

std::shared_ptr<const EnvironmentMap> world_map(const ShaderGraph& graph, const PackedScene& packed,
                                                const Tables& tables) {
    const auto map = std::make_shared<EnvironmentMap>();
    map->width = graph.traits.depends_on_direction ? world_map_width : 2;
    map->height = map->width / 2;
    map->texels.resize(static_cast<std::size_t>(map->width) * map->height);
    const GraphRunner runner({}, tables);
    visit_in_parallel(map->height, map->height, [&](std::size_t row) {
        for (int column = 0; column < map->width; ++column) {
            const Vec3 direction = environment_direction((column + 0.5) / map->width,
                                                         (static_cast<double>(row) + 0.5) / map->height);
            kernel::GraphPoint point = runner.point_at(direction, direction);
            point.ray_length = 1e30F;
            const auto [red, green, blue] =
                to_float3(runner.light(tables.graphs.data() + packed.data.world_program, point));
            map->texels[row * map->width + column] = {red, green, blue};
        }
    });
    return map;
}

}  // namespace equilux
