#include "engine/io/mesh/polygon.hpp"

#include <algorithm>

namespace equilux {

std::vector<std::array<std::size_t, 3>> triangulate(std::span<const Vec3> corners) {
    const std::size_t count = corners.size();
    Vec3 normal;
    for (std::size_t i = 2; i < count; ++i)
        normal = normal + cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
    const auto turn = [&](std::size_t a, std::size_t b, std::size_t c) {
        return dot(normal, cross(corners[b] - corners[a], corners[c] - corners[a]));
    };

    // Only a corner that turns inwards can spoil an ear.
    std::vector<std::size_t> dents;
    std::vector<std::size_t> next(count);
    for (std::size_t i = 0; i < count; ++i) {
        next[i] = (i + 1) % count;
        if (turn((i + count - 1) % count, i, next[i]) < 0) dents.push_back(i);
    }
    const auto is_ear = [&](std::size_t a, std::size_t b, std::size_t c) {
        return turn(a, b, c) >= 0 && std::ranges::none_of(dents, [&](std::size_t dent) {
                   const Vec3 point = corners[dent];
                   return point != corners[a] && point != corners[b] && point != corners[c] &&
                          turn(a, b, dent) >= 0 && turn(b, c, dent) >= 0 && turn(c, a, dent) >= 0;
               });
    };

    std::vector<std::array<std::size_t, 3>> triangles;
    triangles.reserve(count - 2);
    std::size_t first = 0;
    for (std::size_t left = count, misses = 0; left > 2;) {
        const std::size_t tip = next[first];
        // A polygon that crosses itself may run out of ears, and the rest of it becomes a fan.
        if (misses < left && !is_ear(first, tip, next[tip])) {
            first = tip;
            ++misses;
            continue;
        }
        triangles.push_back({first, tip, next[tip]});
        next[first] = next[tip];
        std::erase(dents, tip);
        if (misses < left) misses = 0;
        --left;
    }
    return triangles;
}

}  // namespace equilux
