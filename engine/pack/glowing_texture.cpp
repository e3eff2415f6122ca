#include "engine/pack/glowing_texture.hpp"

#include <algorithm>
#include <numeric>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr double most_steps = 24;
constexpr double largest_side = 256;
// Of the mean square to the squared mean, which is what even samples would multiply the variance by.
constexpr double least_contrast = 4;

double wrapped_part(double part, int wrap) {
    if (wrap == kernel::WRAP_CLIP) return part <= 1 ? part : -1;
    const double within = wrap == kernel::WRAP_REPEAT   ? part - std::floor(part)
                          : wrap == kernel::WRAP_MIRROR ? std::abs(std::remainder(part, 2))
                                                        : part;
    return within > 0 ? within : 0;
}

/// As find_tile() in the kernels, and -1 outside the first `count`.
int tile_along(double part, int count) {
    return part > -1 && part < count ? static_cast<int>(part) : -1;
}

/// Filtering spreads a texel's light beyond its cell, and no cell that the triangle touches may be left out.
std::vector<double> widened(std::span<const double> cells, int side, double least) {
    std::vector<double> weights(cells.size());
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column + row < side; ++column) {
            double beside = 0;
            for (int y = std::max(row - 1, 0); y < std::min(row + 2, side); ++y) {
                for (int x = std::max(column - 1, 0); x < std::min(column + 2, side); ++x)
                    beside = std::max(beside, cells[y * side + x]);
            }
            weights[row * side + column] = std::max({cells[row * side + column], beside / 4, least});
        }
    }
    return weights;
}

}  // namespace

GlowingTexture::GlowingTexture(const kernel::Triangle& triangle, const Tables& tables)
    : material_(records<kernel::Material>(tables.materials)[triangle.material]),
      texture_(material_.maps[kernel::MAP_EMISSION]),
      image_{texture_.width, texture_.height,
             static_cast<TexelFormat>(texture_.sampling >> kernel::FORMAT_SHIFT),
             &records<Texel>(tables.texels)[texture_.first_texel]} {
    for (std::size_t i = 0; i < corners_.size(); ++i) {
        const kernel::float4 sets = tables.vertices[3 * std::size_t{triangle.vertices[i]} + 1];
        const auto along = [&](kernel::float4 row) {
            return dot(to_vec3(row), to_vec3(sets)) + row.w * sets.w;
        };
        corners_[i] = {(along(texture_.u_row) + texture_.u_offset) * texture_.width,
                       (along(texture_.v_row) + texture_.v_offset) * texture_.height, 0};
    }
}

double GlowingTexture::rough_mean() const {
    const Vec3 to_b = corners_[1] - corners_[0], to_c = corners_[2] - corners_[0];
    const bool is_small = texels_across() < most_steps;
    const int steps = static_cast<int>(is_small ? texels_across() + 2 : most_steps);
    double sum = 0;
    for (int i = 0; i < steps; ++i) {
        for (int j = 0; i + j < steps; ++j) {
            const Vec3 place = corners_[0] + (to_b * i + to_c * j) * (1.0 / (steps - 1));
            sum += brightness_of(column_at(place.x), row_at(place.y));
        }
    }
    // Steps that are wider than a texel may have missed a small bright spot.
    return sum / (0.5 * steps * (steps + 1)) + (is_small ? 0 : 0.02 * material_.emission.w);
}

double GlowingTexture::texels_to_map() const {
    const Bounds bounds = texel_bounds();
    const bool has_area =
        std::abs(cross(corners_[1] - corners_[0], corners_[2] - corners_[0]).z) > most_steps;
    const double count = (bounds.high.x - bounds.low.x) * (bounds.high.y - bounds.low.y);
    return texels_across() >= most_steps && has_area && std::isfinite(count) ? count : 0;
}

GlowMap GlowingTexture::map() const {
    const Vec3 to_b = corners_[1] - corners_[0], to_c = corners_[2] - corners_[0];
    const double area = cross(to_b, to_c).z;
    // A cell is at least two texels wide.
    const int side = static_cast<int>(std::clamp(std::abs(area) / texels_across() / 2, 1.0, largest_side));
    const Bounds bounds = texel_bounds();
    std::vector<Place> columns(static_cast<std::size_t>(bounds.high.x - bounds.low.x));
    for (std::size_t x = 0; x < columns.size(); ++x)
        columns[x] = column_at(bounds.low.x + static_cast<double>(x) + 0.5);

    std::vector<double> cells(static_cast<std::size_t>(side) * side);
    double inside = 0;
    const double fringe = 0.5 / side;
    for (std::size_t y = 0; y < static_cast<std::size_t>(bounds.high.y - bounds.low.y); ++y) {
        const double height = bounds.low.y + static_cast<double>(y) + 0.5;
        const Place row = row_at(height);
        for (std::size_t x = 0; x < columns.size(); ++x) {
            const double level = brightness_of(columns[x], row);
            if (level == 0) continue;
            const Vec3 offset = Vec3{bounds.low.x + static_cast<double>(x) + 0.5, height, 0} - corners_[0];
            const double u = cross(offset, to_c).z / area, v = cross(to_b, offset).z / area;
            if (std::min({u, v, 1 - u - v}) < -fringe) continue;
            const auto cell = [&](double part) {
                return std::clamp(static_cast<int>(part * side), 0, side - 1);
            };
            cells[cell(v) * side + cell(u)] += level;
            inside += level;
        }
    }
    GlowMap map{.mean = 2 * inside / std::abs(area)};
    const double cell_count = side * (side + 1) / 2.0;
    const double squares = std::inner_product(cells.begin(), cells.end(), cells.begin(), 0.0);
    if (!(squares * cell_count > least_contrast * inside * inside)) return map;

    const std::vector<double> weights = widened(cells, side, 0.05 * inside / cell_count);
    const std::size_t length = side + 1;
    map.side = side;
    map.totals.resize(length * length);
    std::vector<double> rows(side);
    for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] =
            write_totals(std::span(weights).subspan(row * side, side), &map.totals[(row + 1) * length]);
    write_totals(rows, map.totals.data());
    return map;
}

GlowingTexture::Place GlowingTexture::column_at(double x) const {
    const double u = x / image_.width;
    const int tile = image_.format == TexelFormat::Tiles ? tile_along(u, udim_columns) : 0;
    return {tile, wrapped_part(u - tile, texture_.wrap_u)};
}

GlowingTexture::Place GlowingTexture::row_at(double y) const {
    const double v = y / image_.height;
    const int tile = image_.format == TexelFormat::Tiles ? tile_along(1 - v, last_udim / udim_columns) : 0;
    return {tile, wrapped_part(v + tile, texture_.wrap_v)};
}

double GlowingTexture::brightness_of(Place column, Place row) const {
    const auto glow = [&](Rgb texel) {
        return dot(to_vec3(material_.emission), {texel.r, texel.g, texel.b}) / 3;
    };
    const TexelGrid grid = image_.format == TexelFormat::Tiles
                               ? tile_in(image_.words, first_udim + row.tile * udim_columns + column.tile)
                               : image_;
    if (column.tile < 0 || row.tile < 0 || grid.size() == 0) return glow({1, 0, 1});
    if (column.within < 0 || row.within < 0) return 0;
    const auto index = [](double within, int size) {
        return static_cast<std::size_t>(std::min(within * size, size - 1.0));
    };
    return glow(
        grid.light_at(index(row.within, grid.height) * grid.width + index(column.within, grid.width)));
}

double GlowingTexture::texels_across() const {
    return std::max({length(corners_[1] - corners_[0]), length(corners_[2] - corners_[0]),
                     length(corners_[2] - corners_[1])});
}

/// In whole texels, with one more all round.
Bounds GlowingTexture::texel_bounds() const {
    Bounds bounds;
    for (const Vec3 corner : corners_) {
        bounds.include(Vec3{std::floor(corner.x) - 1, std::floor(corner.y) - 1, 0});
        bounds.include(Vec3{std::ceil(corner.x) + 1, std::ceil(corner.y) + 1, 0});
    }
    return bounds;
}

}  // namespace equilux
