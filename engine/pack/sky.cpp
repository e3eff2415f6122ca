#include <algorithm>
#include <numeric>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr int column_limit = 512;

/// The mean brightness of each cell of a grid, in rows from the top. A cell includes the texels around it,
/// since filtering spreads a sun into them.
std::vector<double> cell_brightness(const EnvironmentMap& map, int columns, int rows) {
    std::vector<double> cells;
    for (std::int64_t row = 0; row < rows; ++row) {
        const std::int64_t top = std::max<std::int64_t>(row * map.height / rows - 1, 0);
        const std::int64_t bottom = std::min<std::int64_t>((row + 1) * map.height / rows, map.height - 1);
        for (std::int64_t column = 0; column < columns; ++column) {
            const std::int64_t left = column * map.width / columns - 1,
                               right = (column + 1) * map.width / columns;
            double sum = 0;
            for (std::int64_t y = top; y <= bottom; ++y) {
                for (std::int64_t x = left; x <= right; ++x) {
                    const Rgb texel = map.texels[y * map.width + (x + map.width) % map.width];
                    sum += double{texel.r} + texel.g + texel.b;
                }
            }
            cells.push_back(sum / static_cast<double>(3 * (bottom - top + 1) * (right - left + 1)));
        }
    }
    return cells;
}

/// Appends the running totals of `weights` from 0 to 1, or zeros if all are zero. Returns their sum.
double append_totals(std::span<const double> weights, std::vector<float>& totals) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    double so_far = 0;
    totals.push_back(0);
    for (const double weight : weights)
        totals.push_back(sum > 0 ? static_cast<float>((so_far += weight) / sum) : 0);
    return sum;
}

}  // namespace

double pack_sky(const Environment& environment, PackedScene& packed, Tables& tables) {
    kernel::Sky& sky = packed.data.sky;
    sky.colour = emission_row(environment.colour, packed);
    sky.colour.w = static_cast<float>(std::remainder(environment.rotation / 360, 1));
    sky.transparent = environment.transparent ? 1 : 0;
    packed.features.sky = !environment.colour.is_black();
    packed.features.sky_map = packed.features.sky && environment.map;
    if (!packed.features.sky_map) return 0;

    const EnvironmentMap& map = *environment.map;
    sky.width = map.width;
    sky.height = map.height;
    sky.columns = std::min(map.width, column_limit);
    sky.rows = std::min(map.height, column_limit / 2);
    std::vector<double> cells = cell_brightness(map, sky.columns, sky.rows);
    const auto part_of_sphere = [&](std::size_t cell) {
        const std::size_t row = cell / sky.columns;
        const auto height = [&](std::size_t edge) {
            return std::cos(std::numbers::pi * static_cast<double>(edge) / sky.rows);
        };
        return (height(row) - height(row + 1)) / (2 * sky.columns);
    };
    double mean = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) mean += cells[cell] * part_of_sphere(cell);
    // Bounced rays find even light by themselves, so only what stands out from the mean is sampled.
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
        cells[cell] = std::max(0.0, cells[cell] - mean) * part_of_sphere(cell);

    std::vector<float> totals, cell_totals;
    std::vector<double> row_weights(sky.rows);
    for (std::size_t row = 0; row < row_weights.size(); ++row) {
        row_weights[row] =
            append_totals(std::span(cells).subspan(row * sky.columns, sky.columns), cell_totals);
    }
    const double excess = append_totals(row_weights, totals);
    totals.insert(totals.end(), cell_totals.begin(), cell_totals.end());
    tables.sky_texels = borrowed_table(std::as_bytes(std::span(map.texels)), environment.map);
    append_all(tables.sky, std::span(totals));
    return excess > 0.01 * mean ? excess * brightness(sky.colour) : 0;
}

}  // namespace equilux
