#include "engine/io/stray_camera.hpp"

#include <algorithm>
#include <array>

#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

/// Where Blender's camera stands in a new scene, before 2.8 and since. A file's unit may have scaled it.
bool is_startup_camera(const Camera& camera) {
    return std::ranges::any_of(std::array{Vec3{7.48113, 5.34367, 6.50764}, Vec3{7.35889, 4.95831, 6.92579}},
                               [&](Vec3 eye) { return length(unit(camera.eye) - unit(eye)) < 1e-4; });
}

}  // namespace

bool has_stray_camera(const Model& model, double aspect) {
    if (model.first_part == 0 || model.cameras.empty() || !model.animations.empty()) return false;
    const Camera& camera = model.cameras.front().camera;
    const Bounds bounds = model_bounds(model);
    const bool is_unmoved = is_startup_camera(camera);
    if (is_unmoved && bounds.holds(camera.eye)) return true;
    const Transform to_view = Transform::looking(camera.eye, camera.target - camera.eye, camera.up).inverse();
    Bounds seen;  // in the picture's heights, from its middle
    bool reaches_behind = false;
    for (const Vec3 corner : bounds.corners()) {
        const Vec3 point = to_view.point(corner);
        reaches_behind |= point.z >= 0;
        const double height =
            camera.view_height() * (camera.projection == Projection::Perspective ? -point.z : 1);
        if (point.z < 0) seen.include({point.x / height - camera.shift_x, point.y / height - camera.shift_y});
    }
    if (reaches_behind) return seen.empty();
    const double speck = is_unmoved ? 0.5 : 0.05;
    return seen.low.x > aspect / 2 || seen.high.x < -aspect / 2 || seen.low.y > 0.5 || seen.high.y < -0.5 ||
           length(seen.high - seen.low) < speck;
}

}  // namespace equilux
