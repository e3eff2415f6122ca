#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/scene/model.hpp"

namespace equilux {

Float3 unit_or_zero(Vec3 direction);

/// Supplies the normals that a file leaves out, from the triangles around each vertex.
class Smoother {
public:
    /// `corners` has three indices into `positions` for each triangle. `groups` has each triangle's smoothing
    /// group, and `back_to_back` is as in Mesh. Those two may be empty, and must outlive the Smoother.
    Smoother(std::span<const Float3> positions, std::span<const std::uint32_t> corners,
             std::span<const std::uint32_t> groups, std::span<const std::uint8_t> back_to_back);

    /// Zero where the triangle is flat.
    Float3 normal(std::size_t triangle, std::size_t vertex) const;

private:
    struct Side {
        Float3 normal;
        float area;
    };

    std::span<const std::uint32_t> groups_;
    std::span<const std::uint8_t> back_to_back_;
    std::vector<Side> sides_;
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> neighbours_;
};

}  // namespace equilux
