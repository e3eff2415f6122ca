#include "engine/schedule/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

namespace equilux {

namespace {

// An estimate can miss rare bright paths, so no tile falls too far behind its neighbours, or the average.
constexpr double share_of_neighbour = 1.0 / 4;
constexpr double share_of_average = 1.0 / 16;
// Tiles that need less than this part of the average have little to gain from learning.
constexpr double weight_to_spare = 1.0 / 4;
constexpr std::uint32_t fewest_before_stopping = 32;

}  // namespace

Rounds::Rounds(TileGrid grid, std::span<const std::uint32_t> counts)
    : grid_(grid),
      order_(grid.scattered_order()),
      ends_(counts.size(), std::ranges::min(counts)),
      even_end_(ends_.front()) {}

void Rounds::note(std::uint32_t tile, const TileNoise& noise) {
    if (follows_noise()) noise_[tile] = noise;
}

void Rounds::lower_to(std::uint32_t target) {
    even_end_ = std::min(even_end_, target);
    for (std::uint32_t& end : ends_) end = std::min(end, target);
}

std::vector<std::uint32_t> Rounds::start_next(const Bounds& bounds) {
    const bool adapts =
        even_end_ >= std::min({bounds.even_until, bounds.limit, bounds.target}) && knows_noise();
    by_need_ = adapts && bounds.photons == 0;
    if (by_need_) return start_by_need(bounds);
    const bool may_stop = adapts && even_end_ >= std::max(bounds.even_until, fewest_before_stopping) &&
                          even_end_ < bounds.target && std::isfinite(bounds.samples_in_time);
    return may_stop ? start_abreast(bounds) : start_even(bounds);
}

bool Rounds::knows_noise() const {
    return 2 * std::ranges::count_if(noise_, &TileNoise::known) > std::ssize(noise_);
}

std::vector<std::uint32_t> Rounds::start_even(const Bounds& bounds) {
    // A shallow last round would cost a launch for every few tiles, so it joins this one.
    const std::uint32_t step = std::max(bounds.depth, 1U), before = even_end_;
    even_end_ = bounds.target - before < step + step / 2 ? bounds.target : before + step;
    if (follows_noise())
        even_end_ = std::min(even_end_, std::bit_ceil(before == 0 ? bounds.adapting_depth : before + 1));
    const std::vector<double> weight =
        bounds.spares_clean && knows_noise() ? weights() : std::vector(ends_.size(), 1.0);
    for (std::size_t tile = 0; tile < ends_.size(); ++tile) {
        const bool spared = weight[tile] < weight_to_spare;
        const std::uint32_t end =
            spared ? std::bit_floor(static_cast<std::uint32_t>(even_end_ * weight[tile])) : even_end_;
        ends_[tile] = std::max(ends_[tile], end);
    }
    return order_;
}

/// An even round for the tiles that still go on. One that has stopped could go on only with maps of its own.
std::vector<std::uint32_t> Rounds::start_abreast(const Bounds& bounds) {
    const std::vector<double> planned = planned_ends(bounds);
    const double furthest = std::ranges::max(planned);
    const std::vector<std::uint32_t> before = ends_;
    const std::uint32_t front = even_end_;
    start_even(bounds);
    for (std::size_t tile = 0; tile < ends_.size(); ++tile) {
        // They stop at whole lattices.
        const bool is_enough = std::has_single_bit(front) && planned[tile] < std::min(furthest, 1.4 * front);
        if (before[tile] < front || is_enough) ends_[tile] = before[tile];
    }
    return order_;
}

/// The counts that the time left is best spent on, or 0 for the tiles that have stopped. The noisiest tiles
/// share the cost of the photons, and so end together.
std::vector<double> Rounds::planned_ends(const Bounds& bounds) const {
    std::vector<double> weight = weights();
    for (std::size_t tile = 0; tile < weight.size(); ++tile) weight[tile] *= ends_[tile] < even_end_ ? 0 : 1;
    std::vector<double> sorted = weight;
    std::ranges::sort(sorted, std::greater{});
    const double photons = static_cast<double>(bounds.photons) / tile_pixels;
    double squares = 0, shared = 0;
    for (std::size_t count = 0; count < sorted.size() && sorted[count] > shared; ++count) {
        squares += sorted[count] * sorted[count];
        shared = std::sqrt(squares / (static_cast<double>(count + 1) + photons));
    }
    const auto ends_at = [&](double furthest) {
        std::vector<double> ends = weight;
        for (double& end : ends)
            end = std::min<double>(furthest * std::min(1.0, end / shared), bounds.target);
        return ends;
    };
    const auto samples_for = [&](double furthest) {
        double samples = 0;
        for (const double end : ends_at(furthest)) samples += std::max(0.0, end - even_end_) * tile_pixels;
        return samples;
    };
    double furthest = even_end_;
    while (furthest < spp_limit && samples_for(furthest) < bounds.samples_in_time) furthest *= 1.1;
    return ends_at(furthest);
}

/// Powers of two lose 4% against the best counts if the error falls as 1/N, and win more than that back
/// wherever the lattice does better.
std::vector<std::uint32_t> Rounds::start_by_need(const Bounds& bounds) {
    const std::vector<double> weight = weights();
    const auto limit = [&](std::uint32_t tile) { return std::min(bounds.limit, bounds.tile_targets[tile]); };
    // Ties go by the scattered order.
    std::priority_queue<std::pair<double, std::uint32_t>> waiting;
    const auto offer = [&](std::uint32_t place) {
        const std::uint32_t tile = order_[place];
        if (ends_[tile] < limit(tile)) waiting.emplace(weight[tile] / std::max(1U, ends_[tile]), place);
    };
    for (std::uint32_t place = 0; place < order_.size(); ++place) offer(place);

    std::vector<std::uint32_t> chosen;
    std::vector<bool> is_chosen(ends_.size());
    for (auto left = static_cast<std::int64_t>(grid_.pixels() * bounds.adapting_depth);
         left > 0 && !waiting.empty();) {
        const std::uint32_t place = waiting.top().second, tile = order_[place], before = ends_[tile];
        waiting.pop();
        ends_[tile] = std::min(std::bit_ceil(before + 1), limit(tile));
        // A resumed tile may hold these samples already.
        if (ends_[tile] > noise_[tile].samples)
            left -= static_cast<std::int64_t>(grid_.pixels(tile) * (ends_[tile] - before));
        if (!is_chosen[tile]) chosen.push_back(tile);
        is_chosen[tile] = true;
        offer(place);
    }
    return chosen;
}

/// For a fixed time, the summed squared error is least when each tile's samples are in proportion to its
/// standard deviation over the root of its cost (Neyman's allocation).
std::vector<double> Rounds::weights() const {
    std::vector<double> own(noise_.size());
    double known = 0;
    for (std::size_t tile = 0; tile < own.size(); ++tile) {
        const TileNoise& noise = noise_[tile];
        if (!noise.known()) continue;
        own[tile] =
            std::sqrt(static_cast<double>(noise.mean_square) * noise.samples / path_cost(noise.segments));
        ++known;
    }
    const double average = std::reduce(own.begin(), own.end()) / known;
    std::vector weight(own.size(), 1.0);
    if (average == 0) return weight;
    for (std::uint32_t tile = 0; tile < own.size(); ++tile) {
        weight[tile] = noise_[tile].known() ? std::max(own[tile] / average, share_of_average) : 1;
        grid_.for_each_neighbour(tile, [&](std::uint32_t other) {
            weight[tile] = std::max(weight[tile], share_of_neighbour * own[other] / average);
        });
    }
    return weight;
}

}  // namespace equilux
