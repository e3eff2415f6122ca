#include "engine/pack/majorants.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "engine/base/parallel.hpp"
#include "engine/pack/rows.hpp"
#include "kernels/learn/layout.h"

namespace equilux {

namespace {

constexpr int samples_per_side = 3;       // of a cell
constexpr float margin = 1.2F;            // over the densest sample
constexpr float neighbours_share = 0.3F;  // for the wisps that reach out of a denser cell between samples
constexpr double most_missed = 1e-3;      // of the whole medium
constexpr double most_cell_depth = 64;    // bounds the collisions in the empty part of a dense cell
constexpr double emission_looks = 12;     // along the diagonal, where the medium glows most
constexpr std::size_t most_split_bricks = 1 << 14;

using Cell = std::array<int, 3>;

/// The most that was found in a cell, or near it.
struct Peak {
    float extinction = 0, emission = 0;

    void include(Peak other) {
        extinction = std::max(extinction, other.extinction);
        emission = std::max(emission, other.emission);
    }
};

float extinction_bound(Peak own, Peak around) {
    return std::max(margin * own.extinction, neighbours_share * around.extinction);
}

kernel::Majorant rounded_up(float bound) {
    return static_cast<kernel::Majorant>((std::bit_cast<std::uint32_t>(bound) + 0xffff) >> 16);
}

void for_each_cell(Cell low, Cell high, const auto& visit) {
    for (int z = low[2]; z <= high[2]; ++z) {
        for (int y = low[1]; y <= high[1]; ++y) {
            for (int x = low[0]; x <= high[0]; ++x) visit(Cell{x, y, z});
        }
    }
}

Vec3 place_of(Cell cell) {
    return {1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]};
}

class PeakFinder {
public:
    PeakFinder(const MajorantSource& source, std::size_t cell_count)
        : source_(source), size_(source.box.high - source.box.low) {
        // Some patterns stretch with their box and some do not, so the cells are half way to cubes.
        const Vec3 roots{std::sqrt(size_.x), std::sqrt(size_.y), std::sqrt(size_.z)};
        const double scale = std::cbrt(static_cast<double>(cell_count) / (roots.x * roots.y * roots.z));
        const auto count = [&](double root) {
            return static_cast<int>(std::clamp(std::round(root * scale), 1.0, 256.0));
        };
        cells_ = {count(roots.x), count(roots.y), count(roots.z)};
        peaks_.resize(static_cast<std::size_t>(cells_[0]) * cells_[1] * cells_[2]);
        from_cells_ = {{size_.x / cells_[0], 0, 0},
                       {0, size_.y / cells_[1], 0},
                       {0, 0, size_.z / cells_[2]},
                       source.box.low};
    }

    /// Each sample counts as far as the next one.
    void sample_evenly(int per_side) {
        const Vec3 spacing = Vec3{1, 1, 1} * (1.0 / per_side);
        in_batches(layers(per_side), [&](std::size_t layer, std::vector<Found>& found) {
            sample_layer(per_side, layer, [&](Vec3 place, Peak peak) {
                found.push_back({peak, {place - spacing, place + spacing}});
            });
        });
    }

    /// Other samples show how much of the medium the majorants miss, as they do specks that are finer than
    /// the samples. The peaks spread until that is next to nothing, or until one bound holds for the whole
    /// box.
    void spread_until_safe(int per_side) {
        using Trials = std::vector<std::pair<Cell, Peak>>;
        std::vector<Trials> by_layer(layers(per_side));
        visit_in_parallel(by_layer.size(), by_layer.size(), [&](std::size_t layer) {
            sample_layer(per_side, layer, [&](Vec3 place, Peak peak) {
                if (peak.extinction > 0 || peak.emission > 0)
                    by_layer[layer].emplace_back(cell_at(place), peak);
            });
        });
        Trials trials;
        for (const Trials& layer : by_layer) trials.insert(trials.end(), layer.begin(), layer.end());
        const auto misses_much = [&] {
            const std::vector<Peak> near = spread_peaks();
            double dense = 0, glowing = 0, thinned = 0, unseen = 0;
            for (const auto& [cell, peak] : trials) {
                const std::size_t index = index_of(cell);
                dense += peak.extinction;
                glowing += peak.emission;
                thinned += std::max(peak.extinction - extinction_bound(peaks_[index], near[index]), 0.0F);
                unseen += near[index].emission > 0 ? 0 : peak.emission;
            }
            return thinned > most_missed * dense || unseen > most_missed * glowing;
        };
        for (int reach = 0; reach < std::ranges::max(cells_) && misses_much();) {
            for (const int next = 2 * reach + 1; reach < next; ++reach) peaks_ = spread_peaks();
        }
        for (const auto& [cell, peak] : trials) peaks_[index_of(cell)].include(peak);
    }

    /// Interpolation passes no voxel's value, so this bounds any medium that rises or falls with one grid.
    void sample_extremes(const VoxelGrid& grid) {
        constexpr std::size_t at_a_time = 64;
        const int side =
            grid.bricks.size() > most_split_bricks ? VoxelGrid::brick_side : VoxelGrid::brick_side / 2;
        const int last = VoxelGrid::brick_side / side - 1;
        in_batches(grid.bricks.size() / at_a_time + 1, [&](std::size_t batch, std::vector<Found>& found) {
            for (std::size_t i = batch * at_a_time; i < std::min((batch + 1) * at_a_time, grid.bricks.size());
                 ++i) {
                for_each_cell({}, {last, last, last}, [&](Cell block) {
                    found.push_back(extremes_of(grid, grid.bricks[i],
                                                {block[0] * side, block[1] * side, block[2] * side}, side));
                });
            }
        });
    }

    MajorantGrid majorants() const {
        Peak most;
        for (const Peak peak : peaks_) most.include(peak);
        const double longest = std::max({from_cells_.x.x, from_cells_.y.y, from_cells_.z.z});
        const auto densest = static_cast<float>(most_cell_depth / (longest * source_.scale));
        const auto looks = static_cast<float>(emission_looks / (length(size_) * source_.scale));
        MajorantGrid grid{cells_};
        for (const Peak around : spread_peaks()) {
            const float extinction =
                std::min(extinction_bound(peaks_[grid.majorants.size()], around), densest);
            const float glow =
                around.emission > 0 ? std::max(std::sqrt(around.emission / most.emission), 0.2F) : 0;
            grid.majorants.push_back(rounded_up(extinction));
            if (most.emission > 0)
                grid.glow_majorants.push_back(rounded_up(std::max(extinction, looks * glow)));
        }
        return grid;
    }

private:
    struct Found {
        Peak peak;
        Bounds reach;  // in cells
    };

    std::size_t layers(int per_side) const { return std::size_t{1} * per_side * cells_[2]; }

    /// Gives `take` each sample's place, in cells, and its peak. Each `per_side` has other places.
    void sample_layer(int per_side, std::size_t layer, const auto& take) const {
        const auto z = static_cast<int>(layer);
        for_each_cell({0, 0, z}, {per_side * cells_[0] - 1, per_side * cells_[1] - 1, z}, [&](Cell sample) {
            const std::uint32_t random =
                kernel::child_key(kernel::brick_hash(sample[0], sample[1], sample[2]), per_side);
            const auto jitter = [&](int shift) { return (random >> shift & 1023) / 1024.0; };
            const Vec3 place =
                (place_of(sample) + Vec3{jitter(2), jitter(12), jitter(22)}) * (1.0 / per_side);
            take(place, peak_at(from_cells_.point(place), random));
        });
    }

    /// The most in each cell and its neighbours.
    std::vector<Peak> spread_peaks() const {
        std::vector<Peak> spread(peaks_.size());
        for_each_cell({}, {cells_[0] - 1, cells_[1] - 1, cells_[2] - 1}, [&](Cell cell) {
            Peak& around = spread[index_of(cell)];
            for_cells_in({place_of(cell) - Vec3{1, 1, 1}, place_of(cell) + Vec3{1, 1, 1}},
                         [&](std::size_t other) { around.include(peaks_[other]); });
        });
        return spread;
    }

    Peak peak_at(Vec3 point, std::uint32_t random) const {
        const kernel::MediumPoint medium = source_.medium_at(point, random);
        const auto largest = [](kernel::float4 colour) { return std::max({colour.x, colour.y, colour.z}); };
        return {largest(medium.extinction), largest(medium.emission)};
    }

    Found extremes_of(const VoxelGrid& grid, const VoxelGrid::Brick& brick, Cell low, int side) const {
        const std::span run =
            std::span(grid.values).subspan(brick.run * VoxelGrid::brick_voxels * grid.channels);
        const auto value_at = [&](Cell voxel) {
            const std::size_t index =
                (voxel[0] * VoxelGrid::brick_side + voxel[1]) * VoxelGrid::brick_side + voxel[2];
            return std::ranges::max(run.subspan(index * grid.channels, grid.channels));
        };
        Cell least = low, greatest = low;
        for_each_cell(low, {low[0] + side - 1, low[1] + side - 1, low[2] + side - 1}, [&](Cell voxel) {
            if (value_at(voxel) < value_at(least)) least = voxel;
            if (value_at(voxel) > value_at(greatest)) greatest = voxel;
        });
        const Vec3 origin = place_of(brick.place) * VoxelGrid::brick_side,
                   corner = origin + place_of(low) - Vec3{1, 1, 1};
        Found found;
        for (const Cell voxel : {least, greatest})
            found.peak.include(peak_at(grid.to_mesh.point(origin + place_of(voxel)), 0));
        const Transform to_cells = from_cells_.inverse() * grid.to_mesh;
        for (const Vec3 point : Bounds{corner, corner + Vec3{1, 1, 1} * (side + 1)}.corners())
            found.reach.include(to_cells.point(point));
        return found;
    }

    Cell cell_at(Vec3 place) const {
        const auto along = [&](double value, int axis) {
            return static_cast<int>(std::clamp(value, 0.0, cells_[axis] - 1.0));
        };
        return {along(place.x, 0), along(place.y, 1), along(place.z, 2)};
    }

    std::size_t index_of(Cell cell) const {
        return (static_cast<std::size_t>(cell[2]) * cells_[1] + cell[1]) * cells_[0] + cell[0];
    }

    void for_cells_in(const Bounds& reach, const auto& visit) const {
        for_each_cell(cell_at(reach.low), cell_at(reach.high), [&](Cell cell) { visit(index_of(cell)); });
    }

    void in_batches(std::size_t count, const auto& find) {
        std::mutex turn;
        visit_in_parallel(count, count, [&](std::size_t batch) {
            std::vector<Found> found;
            find(batch, found);
            const std::lock_guard lock(turn);
            for (const Found& one : found)
                for_cells_in(one.reach, [&](std::size_t cell) { peaks_[cell].include(one.peak); });
        });
    }

    const MajorantSource& source_;
    Vec3 size_;
    Cell cells_{};
    Transform from_cells_;
    std::vector<Peak> peaks_;
};

}  // namespace

MajorantGrid find_majorants(const MajorantSource& source, std::size_t cell_count) {
    // A grid tells where its peaks are, so the same work can go on finer cells.
    const bool has_grids = !source.grids.empty();
    PeakFinder finder(source, has_grids ? 3 * cell_count : cell_count);
    const int per_side = has_grids ? samples_per_side - 1 : samples_per_side;
    finder.sample_evenly(per_side);
    for (const auto& grid : source.grids) finder.sample_extremes(*grid);
    finder.spread_until_safe(per_side - 1);
    return finder.majorants();
}

}  // namespace equilux
