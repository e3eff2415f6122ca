#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <optional>

#include "engine/base/parallel.hpp"
#include "engine/pack/glowing_texture.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

/// Works out how bright each emissive triangle is, and gives a map to those that need one.
class GlowMapper {
public:
    GlowMapper(const PackedScene& packed, const Tables& tables)
        : tables_(tables), words_(packed.data.emitter_count), means_(words_.size()) {
        constexpr std::size_t at_a_time = 256;
        std::vector<std::size_t> mapped;
        double texels_left = 1 << 26;  // which take a core a few tenths of a second
        for (std::size_t emitter = 0; emitter < means_.size(); ++emitter) {
            const std::optional<GlowingTexture> texture = texture_of(emitter);
            const double texels = texture ? texture->texels_to_map() : 0;
            if (texels == 0 || texels > texels_left) continue;
            texels_left -= texels;
            mapped.push_back(emitter);
        }
        visit_in_runs(means_.size(), at_a_time, [&](std::size_t emitter) {
            const std::optional<GlowingTexture> texture = texture_of(emitter);
            means_[emitter] = texture ? texture->rough_mean() : material_of(emitter).emission.w;
        });
        std::vector<GlowMap> maps(mapped.size());
        visit_in_parallel(maps.size(), maps.size(), [&](std::size_t i) {
            maps[i] = GlowingTexture(triangle_of(mapped[i]), tables).map();
        });
        for (std::size_t i = 0; i < maps.size() && words_.size() <= most_words; ++i) add(mapped[i], maps[i]);
    }

    /// With the part of its texture that it really shows.
    double mean_emission(std::size_t emitter) const { return means_[emitter]; }

    void write(PackedScene& packed, Tables& tables) const {
        packed.features.glow_maps = has_maps_;
        if (has_maps_) append_all(tables.glow_maps, std::span(words_));
    }

private:
    static constexpr std::size_t most_words = 1 << 23;

    const kernel::Triangle& triangle_of(std::size_t emitter) const {
        return records<kernel::Triangle>(
            tables_.triangles)[records<kernel::uint>(tables_.emitters)[emitter] - kernel::FIRST_TRIANGLE];
    }
    const kernel::Material& material_of(std::size_t emitter) const {
        return records<kernel::Material>(tables_.materials)[triangle_of(emitter).material];
    }
    std::optional<GlowingTexture> texture_of(std::size_t emitter) const {
        if ((material_of(emitter).modes >> kernel::MAP_EMISSION & 1) == 0) return std::nullopt;
        return GlowingTexture(triangle_of(emitter), tables_);
    }

    void add(std::size_t emitter, const GlowMap& map) {
        means_[emitter] = map.mean;
        if (map.side == 0) return;
        words_[emitter] = static_cast<kernel::uint>(words_.size());
        words_.push_back(map.side);
        for (const float total : map.totals) words_.push_back(std::bit_cast<kernel::uint>(total));
        has_maps_ = true;
    }

    const Tables& tables_;
    std::vector<kernel::uint> words_;
    std::vector<double> means_;
    bool has_maps_ = false;
};

/// For each emitter, what its graph multiplies its emission by, from some points on it.
std::vector<double> graph_gains(const PackedScene& packed, const Tables& tables) {
    constexpr double points_in_all = 1 << 18;
    constexpr std::size_t at_a_time = 256;
    std::vector gains(packed.data.emitter_count, 1.0);
    if (!packed.features.graphs || gains.empty()) return gains;
    const int points =
        static_cast<int>(std::clamp(points_in_all / static_cast<double>(gains.size()), 2.0, 1024.0));
    const GraphRunner runner(packed, tables);
    const auto gain_of = [&](const kernel::Triangle& triangle) {
        const kernel::uint program =
            records<kernel::Material>(tables.materials)[triangle.material].emission_program;
        if (program == kernel::NO_PROGRAM) return 1.0;
        const auto& object = records<kernel::GraphObject>(
            tables.graph_objects)[packed.data.first_mesh_object + static_cast<std::size_t>(triangle.a.w)];
        double sum = 0;
        for (int i = 0; i < points; ++i) {
            const double spread = std::sqrt((i + 0.5) / points),
                         across = std::fmod((i + 0.5) * std::numbers::phi, 1);
            kernel::GraphPoint point = runner.point_on(triangle, object, static_cast<float>(spread * across),
                                                       static_cast<float>(spread - spread * across));
            point.is_backfacing = i % 2;
            sum += brightness(to_float4(runner.light(tables.graphs.data() + program, point)));
        }
        return sum / points;
    };
    const std::size_t batches = gains.size() / at_a_time + 1;
    visit_in_parallel(batches, batches, [&](std::size_t batch) {
        for (std::size_t i = batch * at_a_time; i < std::min((batch + 1) * at_a_time, gains.size()); ++i)
            gains[i] = gain_of(records<kernel::Triangle>(
                tables.triangles)[records<kernel::uint>(tables.emitters)[i] - kernel::FIRST_TRIANGLE]);
    });
    return gains;
}

/// Half of a closed mesh, such as a bulb, faces away from any point outside. So it is chosen as if it shone
/// outwards only, which changes the noise and not the light. From inside, bounced rays cannot miss it.
void face_closed_meshes_outwards(std::span<LightBounds> lights, std::span<const kernel::Triangle> triangles) {
    std::vector<std::size_t> groups(lights.size());
    std::iota(groups.begin(), groups.end(), 0);
    const auto group_of = [&](std::size_t light) {
        while (groups[light] != light) light = groups[light] = groups[groups[light]];
        return light;
    };
    const auto triangle_of = [&](std::size_t light) {
        return triangles[lights[light].id - kernel::FIRST_TRIANGLE];
    };
    std::vector<std::pair<Float3, std::size_t>> corners;
    for (std::size_t light = 0; light < lights.size(); ++light) {
        const kernel::Triangle triangle = triangle_of(light);
        for (const kernel::float4 corner : {triangle.a, triangle.b, triangle.c})
            corners.push_back({{corner.x, corner.y, corner.z}, light});
    }
    std::ranges::sort(corners);
    for (std::size_t i = 1; i < corners.size(); ++i) {
        if (corners[i].first == corners[i - 1].first)
            groups[group_of(corners[i].second)] = group_of(corners[i - 1].second);
    }

    struct Shape {
        Vec3 area_vector;
        double area = 0, volume = 0;
    };
    std::map<std::size_t, Shape> shapes;
    for (std::size_t light = 0; light < lights.size(); ++light) {
        Shape& shape = shapes[group_of(light)];
        const Vec3 area = area_vector(triangle_of(light));

        shape.area_vector = shape.area_vector + area;
        shape.area += length(area);
        shape.volume += dot(area, lights[light].centre - lights[group_of(light)].centre);
    }
    for (std::size_t light = 0; light < lights.size(); ++light) {
        const Shape& shape = shapes[group_of(light)];
        const bool closed = length(shape.area_vector) < 1e-3 * shape.area &&
                            std::abs(shape.volume) > 1e-3 * std::pow(shape.area, 1.5);

        if (!lights[light].two_sided || !closed) continue;
        lights[light].two_sided = false;
        if (shape.volume < 0) lights[light].axis = lights[light].axis * -1;
    }
}

}  // namespace

void bound_emissive_triangles(PackedScene& packed, Tables& tables, std::vector<LightBounds>& lights) {
    const auto triangles = records<kernel::Triangle>(tables.triangles);
    const auto emitters = records<kernel::uint>(tables.emitters);
    const std::size_t first = lights.size();
    const std::vector<double> gains = graph_gains(packed, tables);
    const GlowMapper mapper(packed, tables);
    for (std::size_t number = 0; number < packed.data.emitter_count; ++number) {
        const kernel::Triangle& triangle = triangles[emitters[number] - kernel::FIRST_TRIANGLE];
        const Vec3 area = area_vector(triangle);
        const double power = mapper.mean_emission(number) * gains[number] * length(area) / 2;
        if (!(power > 0)) continue;
        const std::array corners{to_vec3(triangle.a), to_vec3(triangle.b), to_vec3(triangle.c)};
        const Vec3 centre = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
        double radius = 0;
        for (const Vec3 corner : corners) radius = std::max(radius, length(corner - centre));
        lights.push_back({static_cast<int>(emitters[number]), number, centre, radius, power, unit(area), 0,
                          (static_cast<int>(triangle.b.w) & kernel::SURFACE_SINGLE_SIDED) == 0});
    }
    face_closed_meshes_outwards(std::span(lights).subspan(first), triangles);
    mapper.write(packed, tables);
}

}  // namespace equilux
