#include <algorithm>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

bool holds(const Sphere& sphere, Vec3 centre, double radius) {
    return length(centre - sphere.centre) + radius < sphere.radius;
}

/// As kernels/integrator/panorama.cl reads it.
void pack_panorama(const Panorama& panorama, kernel::KernelData& data) {
    constexpr double turn = 360;
    const PanoramaKind kind = panorama.kind;
    const double x = kind <= PanoramaKind::Cylinder ? turn : 1, y = kind < PanoramaKind::Cylinder ? turn : 1;
    const double limit = kind == PanoramaKind::Equisolid
                             ? std::sin(radians(std::min(panorama.field_of_view, turn)) / 4)
                             : panorama.field_of_view / 2 / turn;
    const auto& [constant, linear, square, cube, fourth] = panorama.terms;
    const auto& [offset, convergence, fade_start, fade_end] = panorama.stereo;
    data.lens_model = kernel::LENS_EQUIRECTANGULAR + static_cast<int>(kind) - 1;
    data.distortion[0] = to_float4({panorama.middle[0] / x, panorama.middle[1] / y, panorama.span[0] / x},
                                   panorama.span[1] / y);
    data.distortion[1] = to_float4(Vec3{linear, square, cube} * (1 / turn), fourth / turn);
    data.distortion[2] = to_float4({constant / turn, limit, panorama.keeps_shape ? 1.0 : 0.0});
    data.stereo =
        to_float4({offset, convergence > 0 ? 1 / convergence : 0, fade_start / turn}, fade_end / turn);
}

void pack_optics(const Camera& camera, PackedScene& packed) {
    kernel::KernelData& data = packed.data;
    const auto& [coefficients, is_fisheye] = camera.distortion;
    for (std::size_t row = 0; row < std::size(data.distortion); ++row) {
        const double* four = &coefficients[4 * row];
        data.distortion[row] = to_float4({four[0], four[1], four[2]}, four[3]);
    }
    const bool is_perspective = camera.projection == Projection::Perspective;
    data.lens_model = !is_perspective || camera.distortion == Distortion{} ? kernel::LENS_PERFECT
                      : is_fisheye                                         ? kernel::LENS_FISHEYE
                                                                           : kernel::LENS_BROWN;
    if (is_perspective && camera.panorama) pack_panorama(camera.panorama, data);
    const auto& [blades, rotation, ratio] = camera.aperture;
    const bool is_round = camera.lens_radius == 0 || (blades < 3 && ratio == 1);
    data.aperture =
        is_round ? kernel::float4{} : to_float4({blades < 3 ? 0.0 : blades, rotation / 360, 1 / ratio});
    packed.features.distortion = data.lens_model != kernel::LENS_PERFECT || !is_round;
}

void pack_camera(const Camera& camera, PackedScene& packed) {
    const Vec3 forward = unit(camera.target - camera.eye);
    const Vec3 right = camera.up_is_across_view() ? unit(cross(forward, camera.up)) : Vec3{1, 0, 0};
    const Vec3 above = cross(right, forward), across = right * camera.pixel_aspect;
    const double focus =
        camera.focus_distance > 0 ? camera.focus_distance : length(camera.target - camera.eye);
    const bool orthographic = camera.projection == Projection::Orthographic;
    // An orthographic view is scaled apart, or its size would swallow the digits of its direction.
    const double span = orthographic ? 1 : camera.view_height();
    kernel::KernelData& data = packed.data;
    data.eye = to_float4(camera.eye - packed.anchor, camera.nearest_depth());
    data.corner = to_float4(forward - (across + above) * (span / 2) +
                            (across * camera.shift_x + above * camera.shift_y) * span);
    data.across = to_float4(across * span);
    data.up = to_float4(above * span);
    data.forward = to_float4(forward, orthographic ? camera.view_height() : 0);
    data.lens_radius = static_cast<float>(camera.lens_radius);
    data.inverse_focus_distance = static_cast<float>(1 / std::max(focus, smallest_magnitude));
    const double far_plane = camera.clipping.far_plane;
    data.depth_range =
        far_plane > 0 ? static_cast<float>(std::max(far_plane - camera.nearest_depth(), smallest_magnitude))
                      : 0;
    packed.features.lens =
        orthographic || camera.lens_radius > 0 || (far_plane > 0 && !packed.features.triangles);

    pack_optics(camera, packed);
}

/// Work that the kernels may skip when the scene is only spheres, seen from one point.
void find_shortcuts(const Scene& scene, PackedScene& packed) {
    kernel::KernelData& data = packed.data;
    data.samples_every_light = 0;
    data.walls_cast_shadows = 1;
    if (!scene.models.empty() || packed.features.sphere_records || packed.features.sky ||
        packed.features.lamps || packed.features.lens || packed.features.distortion || packed.features.sensor)
        return;

    const Vec3 eye = scene.camera.eye;
    const double widening = (1 + std::abs(scene.camera.shift_x) + std::abs(scene.camera.shift_y)) *
                            std::max(1.0, scene.camera.pixel_aspect);
    const double rays_start_within =
        5 * scene.camera.nearest_depth() * std::max(1.0, scene.camera.view_height()) * widening;
    std::vector<const Sphere*> lights;
    for (const Sphere& sphere : scene.spheres) {
        if (emits(sphere)) lights.push_back(&sphere);
    }
    const auto holds_eye = [&](const Sphere* light) { return holds(*light, eye, -rays_start_within); };
    data.samples_every_light = lights.size() == data.light_count && std::ranges::none_of(lights, holds_eye);
    // Paths never leave an opaque sphere that they start in, so it cannot hide a light that is in there too.
    data.walls_cast_shadows = std::ranges::any_of(packed.walls, [&](std::uint32_t index) {
        const Sphere& wall = scene.spheres[index];
        const bool opaque =
            wall.material.kind == MaterialKind::Matte || wall.material.kind == MaterialKind::Mirror;
        const auto outside = [&](const Sphere* light) {
            return light != &wall && !holds(wall, light->centre, light->radius);
        };
        return !opaque || !holds(wall, eye, rays_start_within) || std::ranges::any_of(lights, outside);
    });
}

}  // namespace

void pack_camera_steps(const Motion& motion, PackedScene& packed, Tables& tables) {
    static_assert(Motion::most_steps == 1 << kernel::TIME_BITS);
    packed.features.motion = true;
    PackedScene step{.anchor = packed.anchor};
    for (const Camera& camera : motion.cameras) {
        pack_camera(camera, step);
        const kernel::KernelData& data = step.data;
        append(tables.camera_steps, std::array<kernel::float4, kernel::CAMERA_ROWS>{
                                        data.eye, data.corner, data.across, data.up, data.forward});
    }
}

void pack_camera_and_limits(const Scene& scene, PackedScene& packed) {
    pack_camera(scene.camera, packed);
    packed.data.camera_step_count =
        scene.motion ? static_cast<kernel::uint>(scene.motion->cameras.size()) : 0;

    packed.data.classic = scene.lighting == Lighting::Classic ? 1 : 0;

    if (scene.environment.transparent) packed.data.sky.transparent = scene.transparent_glass ? 2 : 1;
    pack_limits(scene, packed);
    find_shortcuts(scene, packed);
}

}  // namespace equilux
