#pragma once

#include <vector>

#include "engine/schedule/learning_stage.hpp"
#include "engine/schedule/tile_noise.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// Decides, at each of a tile's boundaries, whether it stops or doubles its samples to reach a noise level.
/// A reason to go on never goes away until the tile has done so, whatever the other tiles do. So the final
/// counts do not depend on the order of the estimates, and the picture's bytes do not depend on the split.
class NoiseGoal {
public:
    NoiseGoal(TileGrid grid, double level, std::vector<LearningStage> stages);

    /// Returns the tiles whose targets may have risen.
    std::vector<std::uint32_t> note(std::uint32_t tile, const TileNoise& noise);
    std::uint32_t target(std::uint32_t tile) const;

private:
    std::uint32_t floor_for_all() const;

    TileGrid grid_;
    double level_;
    std::vector<LearningStage> stages_;
    std::vector<TileNoise> noise_;
    std::uint32_t most_samples_ = 0;
    std::uint32_t greatest_target_ = 0;
    std::uint32_t floor_ = 0;
};

}  // namespace equilux
