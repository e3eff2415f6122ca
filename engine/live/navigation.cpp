#include "engine/live/navigation.hpp"

#include <algorithm>

#include "engine/live/picking.hpp"

namespace equilux {

namespace {

struct Axes {
    Vec3 right, above, forward;
};

Axes axes_around(Vec3 forward, Vec3 up) {
    const Vec3 side = cross(forward, up);
    const Vec3 right = length(side) == 0 ? Vec3{1, 0, 0} : unit(side);
    return {right, cross(right, forward), forward};
}

Axes axes_of(const Camera& camera) {
    return axes_around(unit(camera.target - camera.eye), camera.up);
}

double reach_of(const Camera& camera) {
    return length(camera.target - camera.eye);
}

bool is_orthographic(const Camera& camera) {
    return camera.projection == Projection::Orthographic;
}

double height_at(const Camera& camera, double depth) {
    return camera.view_height() * (is_orthographic(camera) ? 1 : depth);
}

Camera shifted(Camera camera, Vec3 offset) {
    camera.eye = camera.eye + offset;
    camera.target = camera.target + offset;
    return camera;
}

}  // namespace

double subject_distance(const Scene& scene) {
    std::vector<double> distances;
    for (const PlacedModel& placed : scene.models) {
        const Bounds bounds = model_bounds(*placed.model, placed.placement.transform());
        if (bounds.empty()) continue;
        distances.push_back(
            std::max(length(bounds.centre() - scene.camera.eye), length(bounds.high - bounds.low) / 4));
    }
    constexpr int side = 7;
    for (int ray = 0; ray < side * side && scene.models.empty(); ++ray) {
        const int column = ray % side - side / 2, row = ray / side - side / 2;
        const PicturePoint point{0.1 * column, 0.1 * row};
        if (const auto hit = pick(scene, point))
            distances.push_back(hit->depth * length(ray_through(scene.camera, point).direction));
    }
    const double reach = reach_of(scene.camera);
    if (distances.empty()) return reach;
    std::ranges::sort(distances);
    const double typical = distances[distances.size() / 2];
    return reach > typical / 4 && reach < 2 * typical ? reach : typical;
}

Camera aimed_at(Camera camera, double distance) {
    const double reach = reach_of(camera);
    if (std::abs(distance - reach) < 1e-9 * reach) return camera;
    if (camera.lens_radius > 0 && camera.focus_distance == 0) camera.focus_distance = reach;
    camera.target = camera.eye + axes_of(camera).forward * distance;
    return camera;
}

Camera turned(Camera camera, double right, double up) {
    constexpr double steepest = radians(89.5);
    const Axes axes = axes_of(camera);
    const Vec3 pole = unit(camera.up);
    const double pitch =
        std::clamp(std::asin(std::clamp(dot(axes.forward, pole), -1.0, 1.0)) + up, -steepest, steepest);
    const Vec3 heading = cross(pole, axes.right) * std::cos(right) + axes.right * std::sin(right);
    camera.target = camera.eye + (heading * std::cos(pitch) + pole * std::sin(pitch)) * reach_of(camera);
    return camera;
}

Camera orbited(const Camera& camera, double right, double up) {
    Camera result = turned(camera, right, up);
    result.eye = camera.target - (result.target - camera.eye);
    result.target = camera.target;
    return result;
}

Camera moved(Camera camera, double right, double forward, double up) {
    const Axes axes = axes_of(camera);
    return shifted(camera, axes.right * right + axes.forward * forward + unit(camera.up) * up);
}

Camera panned(Camera camera, PicturePoint drag) {
    const Axes axes = axes_of(camera);
    return shifted(camera,
                   (axes.right * drag.x + axes.above * drag.y) * -height_at(camera, reach_of(camera)));
}

Camera zoomed(Camera camera, double factor) {
    // Coming closer would not enlarge an orthographic picture, and would cut into the scene.
    if (is_orthographic(camera)) {
        camera.orthographic_height =
            std::clamp(camera.orthographic_height * factor, smallest_magnitude, largest_magnitude);
    } else {
        camera.eye = camera.target + (camera.eye - camera.target) * factor;
    }
    return camera;
}

Camera projected(Camera camera, Projection projection) {
    const double height = height_at(camera, reach_of(camera));
    camera.projection = projection;
    if (!is_orthographic(camera)) return zoomed(camera, height / height_at(camera, reach_of(camera)));
    camera.orthographic_height = height;
    return camera;
}

Camera framed(Camera camera, const Bounds& bounds, double aspect) {
    constexpr double filled = 0.9;
    const Axes axes = axes_of(camera);
    double height = 0, distance = 0;
    for (const Vec3 corner : bounds.corners()) {
        const Vec3 offset = corner - bounds.centre();
        const double needed =
            2 / filled *
            std::max(std::abs(dot(offset, axes.right)) / aspect, std::abs(dot(offset, axes.above)));
        height = std::max(height, needed);
        distance = std::max(distance, needed / camera.view_height() - dot(offset, axes.forward));
    }
    if (is_orthographic(camera)) {
        camera.orthographic_height = std::clamp(height, smallest_magnitude, largest_magnitude);
        distance = std::max(reach_of(camera), length(bounds.high - bounds.low));
    }
    camera.target = bounds.centre();
    camera.eye = camera.target - axes.forward * distance;
    camera.focus_distance = 0;
    if (camera.ray_start > distance / 4) camera.ray_start = 0;
    return camera;
}

double rounded(double value, double precision) {
    // Whole powers of ten are exact, and their reciprocals are not. Adding zero turns -0 into 0.
    const double exponent = std::floor(std::log10(precision)), power = std::pow(10, std::abs(exponent));
    if (!std::isfinite(value * power)) return value;
    return (exponent < 0 ? std::round(value * power) / power : std::round(value / power) * power) + 0.0;
}

Vec3 rounded(Vec3 point, double precision) {
    return {rounded(point.x, precision), rounded(point.y, precision), rounded(point.z, precision)};
}

Camera rounded(Camera camera) {
    const double precision = 1e-4 * std::min(reach_of(camera), height_at(camera, reach_of(camera)));
    camera.eye = rounded(camera.eye, precision);
    camera.target = rounded(camera.target, precision);
    return camera;
}

ViewRay ray_through(const Camera& camera, PicturePoint point) {
    const Axes axes = axes_of(camera);
    const Vec3 offset = (axes.right * point.x + axes.above * point.y) * camera.view_height();
    return is_orthographic(camera) ? ViewRay{camera.eye + offset, axes.forward}
                                   : ViewRay{camera.eye, axes.forward + offset};
}

double depth_of(const Camera& camera, Vec3 point) {
    return dot(point - camera.eye, axes_of(camera).forward);
}

std::optional<PicturePoint> in_picture(const Camera& camera, Vec3 point) {
    const Axes axes = axes_of(camera);
    const Vec3 offset = point - camera.eye;
    const double depth = dot(offset, axes.forward), height = height_at(camera, depth);
    if (depth <= 0) return std::nullopt;
    return PicturePoint{dot(offset, axes.right) / height, dot(offset, axes.above) / height};
}

std::vector<std::optional<PicturePoint>> outline_of(const Sphere& sphere, const Camera& camera) {
    const Axes view = axes_of(camera);
    const Vec3 offset = sphere.centre - camera.eye;
    // The rays that graze a sphere touch it along a circle, which is nearer and smaller than its equator.
    const double shrink =
        is_orthographic(camera) ? 1 : 1 - sphere.radius * sphere.radius / dot(offset, offset);
    constexpr double flattest = 0.02;
    if (shrink < flattest) return {};
    const Axes circle = is_orthographic(camera) ? view : axes_around(unit(offset), camera.up);
    constexpr int steps = 96;
    std::vector<std::optional<PicturePoint>> points(steps);
    for (int step = 0; step < steps; ++step) {
        const double angle = radians(360.0 * step / steps);
        const Vec3 spoke = circle.right * std::cos(angle) + circle.above * std::sin(angle);
        const Vec3 point = offset * shrink + spoke * (sphere.radius * std::sqrt(shrink));
        const double depth = dot(point, view.forward), height = height_at(camera, depth);
        if (depth > 0.1 * length(point))
            points[step] = {dot(point, view.right) / height, dot(point, view.above) / height};
    }
    return points;
}

}  // namespace equilux
