#include "engine/schedule/noise_goal.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace equilux {

namespace {

// An estimate can miss rare bright paths, so no tile stops very early, or far behind the others.
constexpr std::uint32_t fewest_samples = 32;
constexpr std::uint32_t behind_neighbour = 4;
constexpr std::uint32_t behind_any = 32;

}  // namespace

NoiseGoal::NoiseGoal(TileGrid grid, double level, std::vector<LearningStage> stages)
    : grid_(grid), level_(level), stages_(std::move(stages)), noise_(grid.count()), floor_(floor_for_all()) {}

std::vector<std::uint32_t> NoiseGoal::note(std::uint32_t tile, const TileNoise& noise) {
    if (noise.samples < noise_[tile].samples) return {};
    noise_[tile] = noise;
    most_samples_ = std::max(most_samples_, noise.samples);
    std::vector tiles{tile};
    grid_.for_each_neighbour(tile, [&](std::uint32_t other) { tiles.push_back(other); });
    for (;;) {
        for (const std::uint32_t changed : tiles)
            greatest_target_ = std::max(greatest_target_, target(changed));
        if (floor_ == floor_for_all()) return tiles;
        floor_ = floor_for_all();
        tiles.resize(noise_.size());
        std::iota(tiles.begin(), tiles.end(), 0);
    }
}

std::uint32_t NoiseGoal::target(std::uint32_t tile) const {
    const TileNoise& noise = noise_[tile];
    bool goes_on = !noise.known() || noise.worst_square > level_ * level_ || noise.samples < floor_;
    grid_.for_each_neighbour(tile, [&](std::uint32_t other) {
        goes_on |= noise.samples < noise_[other].samples / behind_neighbour;
    });
    return goes_on ? noise.next_boundary() : noise.samples;
}

std::uint32_t NoiseGoal::floor_for_all() const {
    std::uint32_t floor = std::max(fewest_samples, most_samples_ / behind_any);
    // A table that any tile will use is trained by all of them.
    for (const LearningStage& stage : stages_) {
        if (stage.first_use < greatest_target_) floor = std::max(floor, stage.training.end);
    }
    return floor;
}

}  // namespace equilux
