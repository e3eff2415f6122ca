#include "engine/live/navigation.hpp"

#include <algorithm>

#include "engine/scene/framing.hpp"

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

struct Hit {
    std::size_t sphere;
    double distance;
};

std::optional<Hit> trace(const Scene& scene, PicturePoint point) {
    const Axes axes = axes_of(scene.camera);
    const Vec3 offset = (axes.right * point.x + axes.above * point.y) * scene.camera.view_height();
    const Vec3 origin = is_orthographic(scene.camera) ? scene.camera.eye + offset : scene.camera.eye;
    const Vec3 direction = is_orthographic(scene.camera) ? axes.forward : unit(axes.forward + offset);
    std::optional<Hit> nearest;
    for (std::size_t index = 0; index < scene.spheres.size(); ++index) {
        const Sphere& sphere = scene.spheres[index];
        const double along = dot(sphere.centre - origin, direction);
        const Vec3 miss = sphere.centre - origin - direction * along;
        const double squared = sphere.radius * sphere.radius - dot(miss, miss);
        if (squared < 0) continue;
        const double half = std::sqrt(squared);
        const double distance = along - half > scene.camera.ray_start ? along - half : along + half;
        if (distance > scene.camera.ray_start && (!nearest || distance < nearest->distance))
            nearest = {index, distance};
    }
    return nearest;
}

}  // namespace

double subject_distance(const Scene& scene) {
    std::vector<double> distances;
    for (const PlacedModel& placed : scene.models) {
        const Bounds bounds = model_bounds(*placed.model, placed.placement.transform());
        distances.push_back(
            std::max(length(bounds.centre() - scene.camera.eye), length(bounds.high - bounds.low) / 4));
    }
    constexpr int side = 7;
    for (int ray = 0; ray < side * side && scene.models.empty(); ++ray) {
        const int column = ray % side - side / 2, row = ray / side - side / 2;
        if (const auto hit = trace(scene, {0.1 * column, 0.1 * row})) distances.push_back(hit->distance);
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

std::optional<std::size_t> sphere_at(const Scene& scene, PicturePoint point) {
    const std::optional<Hit> hit = trace(scene, point);
    return hit ? std::optional(hit->sphere) : std::nullopt;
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
