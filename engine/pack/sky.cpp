#include <algorithm>
#include <numbers>
#include <numeric>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace {

using std::numbers::pi;

constexpr int region_side_limit = 64;

struct Tap {
    int texel;
    double weight;
};

/// For each of `cells` along one side, its mean of the filtered texels. Filtering spreads each as a tent.
std::vector<std::vector<Tap>> filter_taps(int texels, int cells, bool wraps) {
    const auto tent_below = [](double x) {
        x = std::clamp(x, -1.0, 1.0);
        return 0.5 + x - x * std::abs(x) / 2;
    };
    std::vector<std::vector<Tap>> taps(cells);
    const double width = static_cast<double>(texels) / cells;
    for (int cell = 0; cell < cells; ++cell) {
        const double start = cell * width - 0.5, end = start + width;
        for (int texel = static_cast<int>(std::floor(start)); texel - 1 < end; ++texel) {
            taps[cell].push_back({wraps ? (texel + texels) % texels : std::clamp(texel, 0, texels - 1),
                                  (tent_below(end - texel) - tent_below(start - texel)) / width});
        }
    }
    return taps;
}

/// The mean brightness of each cell of a grid, in rows from the top.
std::vector<double> cell_brightness(const EnvironmentMap& map, int columns, int rows) {
    const auto across = filter_taps(map.width, columns, true);
    std::vector<double> cells, line(map.width);
    for (const std::vector<Tap>& down : filter_taps(map.height, rows, false)) {
        std::ranges::fill(line, 0);
        for (const auto [y, weight] : down) {
            for (std::size_t x = 0; x < line.size(); ++x) {
                const auto& texel = map.texels[y * line.size() + x];
                line[x] += weight / 3 * (double{texel.r} + texel.g + texel.b);
            }
        }
        for (const std::vector<Tap>& taps : across) {
            double& cell = cells.emplace_back();
            for (const auto [x, weight] : taps) cell += weight * line[x];
        }
    }
    return cells;
}

/// Each cell's share of the samples, or zeros for a sky so even that bounced rays sample it best.
std::vector<double> cell_weights(const EnvironmentMap& map, int columns, int rows) {
    std::vector<double> cells = cell_brightness(map, columns, rows), solid_angles(rows);
    for (int row = 0; row < rows; ++row)
        solid_angles[row] = (std::cos(pi * row / rows) - std::cos(pi * (row + 1) / rows)) * 2 * pi / columns;
    double mean = 0, excess = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
        mean += cells[cell] * solid_angles[cell / columns] / (4 * pi);
    // Bounced rays find even light by themselves, so what stands out from the mean gets most (Karlík et al.
    // 2019).
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const double above = std::max(0.0, cells[cell] - mean), solid_angle = solid_angles[cell / columns];
        excess += above * solid_angle / (4 * pi);
        cells[cell] = (above + 0.1 * (cells[cell] - above)) * solid_angle;
    }
    if (excess <= 0.01 * mean) std::ranges::fill(cells, 0);
    return cells;
}

void pack_distribution(const EnvironmentMap& map, int side, Table& table) {
    const int columns = side * kernel::SKY_REGION_COLUMNS, rows = side * kernel::SKY_REGION_ROWS;
    const std::vector<double> cells = cell_weights(map, columns, rows);
    std::vector<Vec3> around_equator(columns);
    for (int column = 0; column < columns; ++column)
        around_equator[column] = environment_direction((column + 0.5) / columns, 0.5);

    const std::size_t length = side + 1;
    std::vector<float> totals(kernel::SKY_REGIONS * length * length);
    std::vector<double> row_weights(side);
    for (int region = 0; region < kernel::SKY_REGIONS; ++region) {
        const int left = region % kernel::SKY_REGION_COLUMNS * side,
                  top = region / kernel::SKY_REGION_COLUMNS * side;
        float* own = &totals[region * length * length];
        Vec3 moment;
        for (int row = 0; row < side; ++row) {
            const auto weights = std::span(cells).subspan((top + row) * columns + left, side);
            row_weights[row] = write_totals(weights, own + (row + 1) * length);
            const double polar = pi * (top + row + 0.5) / rows, sine = std::sin(polar);
            for (int column = 0; column < side; ++column)
                moment = moment + around_equator[left + column] * (sine * weights[column]);
            moment.y += std::cos(polar) * row_weights[row];
        }
        const double power = write_totals(row_weights, own);
        const double spread =
            power > 0 ? std::sqrt(std::max(0.0, 2 - 2 * equilux::length(moment) / power)) : 0;
        append(table, kernel::SkyRegion{to_float4(power > 0 ? unit(moment) : Vec3{}, spread + pi / rows),
                                        to_float4({power, 0, 0})});
    }
    append_all(table, std::span(totals));
}

}  // namespace

double write_totals(std::span<const double> weights, float* totals) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    double so_far = 0;
    for (const double weight : weights)
        *++totals = sum > 0 ? static_cast<float>((so_far += weight) / sum) : 0;
    return sum;
}

void pack_sky(const Environment& environment, PackedScene& packed, Tables& tables) {
    kernel::Sky& sky = packed.data.sky;
    sky.colour = emission_row(environment.colour, packed);
    sky.colour.w = static_cast<float>(std::remainder(environment.rotation / 360, 1));
    sky.transparent = environment.transparent ? 1 : 0;
    if (environment.graph && environment.graph->emission_program.rows.empty()) sky.colour = {};
    packed.features.sky = !environment.colour.is_black() || environment.graph;
    packed.features.sky_map = packed.features.sky && environment.map;
    if (!packed.features.sky_map) return;

    const EnvironmentMap& map = *environment.map;
    sky.width = map.width;
    sky.height = map.height;
    sky.region_side = std::min((map.width - 1) / kernel::SKY_REGION_COLUMNS + 1, region_side_limit);
    pack_distribution(map, sky.region_side, tables.sky_distribution);
    if (packed.data.world_program == kernel::NO_PROGRAM)
        tables.sky_texels = borrowed_table(std::as_bytes(std::span(map.texels)), environment.map);
}

void bound_sky_regions(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights) {
    if (!packed.features.sky_map) return;
    const kernel::float4 colour = packed.data.sky.colour;
    const Transform turn = Placement{.rotation{0, 360 * colour.w, 0}}.transform();
    for (int index = 0; index < kernel::SKY_REGIONS; ++index) {
        const kernel::SkyRegion region = records<kernel::SkyRegion>(tables.sky_distribution)[index];
        const double power = region.power.x * brightness(colour);
        if (!(power > 0)) continue;
        lights.push_back({.id = kernel::FIRST_SKY_REGION + index,
                          .number = std::size_t{packed.data.emitter_count} + packed.data.lamp_count + index,
                          .centre = turn.direction(to_vec3(region.direction)),
                          .radius = region.direction.w,
                          .power = power,
                          .distant = true});
    }
}

}  // namespace equilux
