#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "engine/base/vec3.hpp"

namespace equilux {

/// Numbers the distinct points in the order in which they first come. It is an open-addressed hash table,
/// since std::unordered_map takes several times as long over the millions of corners of a scan.
class PositionIndex {
public:
    std::uint32_t number_of(Vec3 point) {
        if (2 * points.size() >= slots_.size()) grow();
        std::uint32_t& slot = slot_of(point);
        if (slot == empty) {
            slot = static_cast<std::uint32_t>(points.size());
            points.push_back(point);
        }
        return slot;
    }

    std::vector<Vec3> points;

private:
    static constexpr std::uint32_t empty = ~0U;

    std::uint32_t& slot_of(Vec3 point) {
        std::uint64_t hash = 0;
        for (const double coordinate : {point.x, point.y, point.z}) {
            // Adding 0 turns -0 into 0.
            hash ^= std::bit_cast<std::uint64_t>(coordinate + 0.0);
            hash = (hash ^ (hash >> 32U)) * 0x9E3779B97F4A7C15U;
        }
        for (std::size_t place = hash >> 32U;; ++place) {
            std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
            if (slot == empty || points[slot] == point) return slot;
        }
    }

    void grow() {
        slots_.assign(slots_.empty() ? 64 : 4 * slots_.size(), empty);
        for (std::uint32_t number = 0; number < points.size(); ++number) slot_of(points[number]) = number;
    }

    std::vector<std::uint32_t> slots_;
};

}  // namespace equilux
