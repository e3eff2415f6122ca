#include "engine/pack/triangle_splitting.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/base/parallel.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr std::size_t triangles_worth_a_thread = 16384;

using Corner = std::array<double, 3>;

/// What is left of a triangle inside a box.
struct Fragment {
    std::vector<Corner> corners;

    Box box() const {
        Box box;
        for (const auto [x, y, z] : corners) box.include({to_float3({x, y, z}), to_float3({x, y, z})});
        return box;
    }

    /// The parts below and above a plane.
    std::array<Fragment, 2> cut(std::size_t axis, double position) const {
        std::array<Fragment, 2> sides;
        for (Fragment& side : sides) side.corners.reserve(corners.size() + 1);
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const Corner &from = corners[i], &to = corners[(i + 1) % corners.size()];
            if (from[axis] <= position) sides[0].corners.push_back(from);
            if (from[axis] >= position) sides[1].corners.push_back(from);
            if (std::min(from[axis], to[axis]) >= position || position >= std::max(from[axis], to[axis]))
                continue;
            const double part = (position - from[axis]) / (to[axis] - from[axis]);
            Corner crossing{};
            for (std::size_t k = 0; k < 3; ++k) crossing[k] = std::lerp(from[k], to[k], part);
            crossing[axis] = position;
            for (Fragment& side : sides) side.corners.push_back(crossing);
        }
        return sides;
    }
};

Vec3 sides_of(const Box& box) {
    return to_vec3(box.high) - to_vec3(box.low);
}

double longest_side(const Box& box) {
    const auto [x, y, z] = sides_of(box);
    return std::max({x, y, z});
}

/// The planes of an octree over all the triangles. Cutting by them makes neighbours' pieces line up.
class SplitGrid {
public:
    struct Plane {
        int level = 0;  ///< Higher for a plane that halves a larger cube; 0 if there is none.
        std::size_t axis = 0;
        double position = 0;
    };

    explicit SplitGrid(const Box& all)
        : origin_(all.low), step_(0x1p-24 * longest_side(all) * 1.001 + 1e-300) {}

    Plane highest_plane_in(const Box& box) const {
        Plane best;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double origin = origin_[axis];
            const auto cell = [&](float place) {
                return static_cast<std::uint32_t>((place - origin) / step_);
            };
            const std::uint32_t low = cell(box.low[axis]), high = cell(box.high[axis]);
            const auto level = static_cast<int>(std::bit_width(low ^ high));
            if (level <= best.level) continue;
            const double position = origin + step_ * (high >> (level - 1) << (level - 1));
            const auto rounded = static_cast<float>(position);
            if (box.low[axis] < rounded && rounded < box.high[axis]) best = {level, axis, rounded};
        }
        return best;
    }

private:
    Float3 origin_;
    double step_;
};

/// It grows with the box's spare area, and with how early a builder will meet the box. Half of an
/// axis-aligned rectangle has none to spare: a wall does least harm whole, near the root.
float split_priority(const kernel::Triangle& triangle, const SplitGrid& grid) {
    const Box box = box_around(triangle);
    const auto [x, y, z] = sides_of(box);
    const Vec3 area =
        cross(to_vec3(triangle.b) - to_vec3(triangle.a), to_vec3(triangle.c) - to_vec3(triangle.a));
    const double rectangle = 2 * (std::abs(area.x) + std::abs(area.y) + std::abs(area.z));
    const double excess = 2 * (x * y + y * z + z * x) - 1.025 * rectangle;
    return static_cast<float>(std::cbrt(std::ldexp(std::max(excess, 0.0), grid.highest_plane_in(box).level)));
}

/// The largest factor by which the priorities, each rounded down, stay within the allowance.
double splits_per_priority(std::span<const float> priorities) {
    const double allowed = split_allowance * static_cast<double>(priorities.size());
    double sum = 1e-30;
    for (const float priority : priorities) sum += priority;
    double low = allowed / sum, high = low + static_cast<double>(priorities.size()) / sum;
    for (int halving = 0; halving < 6; ++halving) {
        const double middle = (low + high) / 2;
        double splits = 0;
        for (const float priority : priorities) splits += static_cast<std::uint32_t>(middle * priority);
        (splits <= allowed ? low : high) = middle;
    }
    return low;
}

/// `boxes` has room for one more than the splits.
void split_fragment(const Fragment& fragment, std::uint32_t splits, const SplitGrid& grid, Box* boxes) {
    const Box box = fragment.box();
    const SplitGrid::Plane plane = splits > 0 ? grid.highest_plane_in(box) : SplitGrid::Plane{};
    if (plane.level == 0) {
        *boxes = box;
        return;
    }
    const auto [below, above] = fragment.cut(plane.axis, plane.position);
    const double lower = longest_side(below.box()), upper = longest_side(above.box());
    const auto lower_splits = static_cast<std::uint32_t>(std::lround((splits - 1) * lower / (lower + upper)));
    split_fragment(below, lower_splits, grid, boxes);
    split_fragment(above, splits - 1 - lower_splits, grid, boxes + lower_splits + 1);
}

}  // namespace

void split_triangles(std::span<const std::uint32_t> triangles, const Tables& tables,
                     const std::function<void(const Box&, std::uint32_t triangle)>& add) {
    const auto all = records<kernel::Triangle>(tables.triangles);
    Box bounds;
    for (const std::uint32_t index : triangles) bounds.include(box_around(all[index]));
    const SplitGrid grid(bounds);
    std::vector<float> priorities(triangles.size());
    visit_in_runs(triangles.size(), triangles_worth_a_thread,
                  [&](std::size_t i) { priorities[i] = split_priority(all[triangles[i]], grid); });
    const double factor = splits_per_priority(priorities);

    // Each triangle has room for all its splits, and those that it does not make stay empty.
    const auto splits_of = [&](std::size_t i) { return static_cast<std::uint32_t>(factor * priorities[i]); };
    std::vector<std::size_t> firsts(triangles.size() + 1);
    for (std::size_t i = 0; i < triangles.size(); ++i)
        firsts[i + 1] = firsts[i] + (splits_of(i) > 0 ? splits_of(i) + 1 : 0);
    std::vector<Box> boxes(firsts.back());
    visit_in_runs(triangles.size(), triangles_worth_a_thread / 8, [&](std::size_t i) {
        const auto &a = all[triangles[i]].a, &b = all[triangles[i]].b, &c = all[triangles[i]].c;
        if (splits_of(i) > 0)
            split_fragment({{{a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}}}, splits_of(i), grid,
                           &boxes[firsts[i]]);
    });
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        if (splits_of(i) == 0) add(box_around(all[triangles[i]]), triangles[i]);
        for (const Box& box : std::span(boxes).subspan(firsts[i], firsts[i + 1] - firsts[i])) {
            if (!box.empty()) add(box, triangles[i]);
        }
    }
}

}  // namespace equilux
