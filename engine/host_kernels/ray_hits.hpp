#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace equilux {

struct RayHit {
    int id = -1, instance = -1;  ///< These and the next three are as in the kernels' Hit.
    float distance = 0, u = 0, v = 0;
    float opacity = 1;
};

/// The surfaces along a ray, nearest first, up to one that is opaque. It allocates nothing: under `ulimit -v`
/// a thread may have no heap of its own, and every allocation is then a system call.
class RayHits {
public:
    /// Hits may come in any order. Returns whether this one is opaque, and then leaves it for end_at().
    bool add(const RayHit& hit) {
        if (hit.opacity > 0.9999F) return true;
        // The BVH may hold a triangle twice, and a ray along an edge meets both of its triangles.
        const auto is_same = [&](const RayHit& other) {
            return other.instance == hit.instance &&
                   std::abs(other.distance - hit.distance) <= coincidence * hit.distance;
        };
        if (!(hit.opacity > 0) || std::ranges::any_of(all(), is_same)) return false;
        std::size_t place = size_;
        for (; place > 0 && hits_[place - 1].distance > hit.distance; --place)
            hits_[place] = hits_[place - 1];
        hits_[place] = hit;
        size_ = std::min(size_ + 1, hits_.size() - 1);
        return false;
    }

    /// With the opaque surface that stopped the ray, or with a miss at the end of its range.
    void end_at(const RayHit& last) {
        while (size_ > 0 && hits_[size_ - 1].distance > last.distance * (1 + coincidence)) --size_;
        if (last.id >= 0) hits_[size_++] = last;
    }

    std::span<const RayHit> all() const { return std::span(hits_).first(size_); }

private:
    static constexpr float coincidence = 2e-6F;

    std::array<RayHit, 32> hits_;
    std::size_t size_ = 0;
};

}  // namespace equilux
