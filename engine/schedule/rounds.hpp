#pragma once

#include <span>
#include <vector>

#include "engine/schedule/tile_noise.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// Says how far each tile may be dealt for now. An even round takes every tile further by the same depth. A
/// round by need doubles the samples of the tiles where that lowers the picture's error most for its cost.
/// With photons, tiles must pass each index together, so rounds stay even and the clean tiles stop early.
class Rounds {
public:
    Rounds() = default;
    /// `counts` are the samples that each tile holds already.
    Rounds(TileGrid grid, std::span<const std::uint32_t> counts);

    /// From now on rounds go by need, once the tiles' noise is known.
    void follow_noise() { noise_.resize(ends_.size()); }
    bool follows_noise() const { return !noise_.empty(); }
    void note(std::uint32_t tile, const TileNoise& noise);

    struct Bounds {
        std::uint32_t depth = 1;           ///< The round's size, in samples for each pixel of the image.
        std::uint32_t adapting_depth = 1;  ///< The same for rounds by need, and the first one before them.
        std::uint32_t even_until = 0;      ///< Rounds are even up to here, for the sake of training.
        std::uint32_t limit = 0;           ///< A round by need goes no further in any tile.
        std::uint32_t target = 0;
        std::span<const std::uint32_t> tile_targets;
        bool spares_clean = false;  ///< Even rounds may leave very clean tiles behind.
        std::uint32_t photons = 0;  ///< For each sample index, however few tiles take it.
        double samples_in_time = 0;
    };
    /// Returns the tiles that go further, in the order to deal them.
    std::vector<std::uint32_t> start_next(const Bounds& bounds);
    void lower_to(std::uint32_t target);

    std::uint32_t end(std::uint32_t tile) const { return ends_[tile]; }
    /// Where the last even round ended.
    std::uint32_t even_end() const { return even_end_; }
    bool is_spared(std::uint32_t tile) const { return ends_[tile] < even_end_; }
    bool by_need() const { return by_need_; }
    const std::vector<std::uint32_t>& scattered_order() const { return order_; }

private:
    std::vector<std::uint32_t> start_even(const Bounds& bounds);
    std::vector<std::uint32_t> start_by_need(const Bounds& bounds);
    std::vector<std::uint32_t> start_abreast(const Bounds& bounds);
    std::vector<double> planned_ends(const Bounds& bounds) const;
    bool knows_noise() const;
    /// How many samples each tile needs, as a multiple of the average.
    std::vector<double> weights() const;

    TileGrid grid_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> ends_;
    std::vector<TileNoise> noise_;
    std::uint32_t even_end_ = 0;
    bool by_need_ = false;
};

}  // namespace equilux
