#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "engine/io/mesh/polygons.hpp"

namespace equilux {

namespace {

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

/// Calls `visit` with each face's number, a hash of its edges, and a hash of those edges reversed. Neither
/// depends on the corner at which the face starts, nor on which of two equal vertices it names.
void for_each_outline(const Polygons& polygons, const auto& visit) {
    const auto hash_at = [&](std::size_t corner) {
        const std::uint32_t index = polygons.position_indices[corner];
        const Vec3 point = index < polygons.positions.size() ? polygons.positions[index] : Vec3{};
        // Adding 0 turns -0 into 0.
        const auto bits = [](double coordinate) { return std::bit_cast<std::uint64_t>(coordinate + 0.0); };
        return mixed(mixed(mixed(bits(point.x)) + bits(point.y)) + bits(point.z));
    };
    for (std::size_t face = 0, end = 0; face < polygons.corner_counts.size(); ++face) {
        const std::size_t first = std::exchange(end, end + polygons.corner_counts[face]);
        std::uint64_t forwards = 0, backwards = 0, from = hash_at(end - 1);
        for (std::size_t corner = first; corner < end; ++corner) {
            const std::uint64_t to = hash_at(corner);
            forwards += mixed(from + 2 * to);
            backwards += mixed(to + 2 * from);
            from = to;
        }
        if (forwards != backwards) visit(face, forwards, backwards);
    }
}

}  // namespace

void find_back_to_back(Polygons& polygons) {
    // Most meshes have no such face, and a filter spares them nearly all of the sorting (Bloom 1970).
    std::vector<bool> filter(std::bit_ceil(16 * polygons.corner_counts.size()));
    const std::uint64_t mask = filter.size() - 1;
    for_each_outline(polygons, [&](std::size_t, std::uint64_t forwards, std::uint64_t) {
        filter[forwards & mask] = true;
    });
    struct Candidate {
        std::uint64_t forwards, backwards;
        std::size_t face;
    };
    std::vector<Candidate> candidates;
    for_each_outline(polygons, [&](std::size_t face, std::uint64_t forwards, std::uint64_t backwards) {
        if (filter[backwards & mask]) candidates.push_back({forwards, backwards, face});
    });
    std::ranges::sort(candidates, {}, &Candidate::forwards);
    for (const Candidate& candidate : candidates) {
        if (!std::ranges::binary_search(candidates, candidate.backwards, {}, &Candidate::forwards)) continue;
        polygons.back_to_back.resize(polygons.corner_counts.size());
        polygons.back_to_back[candidate.face] = 1;
    }
}

}  // namespace equilux
