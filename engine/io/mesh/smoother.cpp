#include "engine/io/mesh/smoother.hpp"

#include <cmath>
#include <numeric>

#include "engine/io/mesh/polygons.hpp"

namespace equilux {

Float3 unit_or_zero(Vec3 direction) {
    return direction == Vec3{} ? Float3{} : to_float3(unit(direction));
}

Smoother::Smoother(std::span<const Float3> positions, std::span<const std::uint32_t> corners,
                   std::span<const std::uint32_t> groups, std::span<const std::uint8_t> back_to_back)
    : groups_(groups),
      back_to_back_(back_to_back),
      starts_(positions.size() + 1),
      neighbours_(corners.size()) {
    sides_.reserve(corners.size() / 3);
    for (std::size_t corner = 0; corner < corners.size(); corner += 3) {
        const auto at = [&](std::size_t i) { return to_vec3(positions[corners[corner + i]]); };
        const Vec3 across = cross(at(1) - at(0), at(2) - at(0));
        sides_.push_back({unit_or_zero(across), static_cast<float>(length(across))});
    }
    for (const std::uint32_t vertex : corners) ++starts_[vertex];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t corner = 0; corner < corners.size(); ++corner)
        neighbours_[--starts_[corners[corner]]] = static_cast<std::uint32_t>(corner / 3);
}

Float3 Smoother::normal(std::size_t triangle, std::size_t vertex) const {
    const std::span around(neighbours_.begin() + starts_[vertex], neighbours_.begin() + starts_[vertex + 1]);
    const std::uint32_t group = groups_.empty() ? unstated_smoothing : groups_[triangle];
    // The cost is the square of this count, and such a hub is the middle of a disc or the tip of a cone.
    constexpr std::size_t most_neighbours = 256;
    if (group == 0 || around.size() > most_neighbours) return {};
    // Where the file does not say, scans come out smooth and boxes keep their edges.
    static const double crease_cosine = std::cos(radians(40));
    const double least_cosine = group == unstated_smoothing ? crease_cosine : -2;
    const Vec3 own = to_vec3(sides_[triangle].normal);
    Vec3 sum;
    for (const std::uint32_t other : around) {
        const Vec3 normal = to_vec3(sides_[other].normal);
        const bool is_two_sided =
            !back_to_back_.empty() && (back_to_back_[triangle] | back_to_back_[other]) != 0;
        // The two sides of a sheet would cancel each other.
        if (is_two_sided && dot(own, normal) <= 0) continue;
        if ((groups_.empty() || groups_[other] == group) && dot(own, normal) > least_cosine)
            sum = sum + normal * sides_[other].area;
    }
    return unit_or_zero(sum);
}

}  // namespace equilux
