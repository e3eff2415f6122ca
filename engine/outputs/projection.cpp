#include "engine/outputs/projection.hpp"

namespace equilux {

namespace {

Matrix4 product(const Matrix4& outer, const Matrix4& inner) {
    Matrix4 result{};
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            for (int i = 0; i < 4; ++i) result[row][column] += outer[row][i] * inner[i][column];
        }
    }
    return result;
}

}  // namespace

CameraMatrices matrices_of(const Camera& camera, const RenderSettings& settings) {
    const Vec3 forward = unit(camera.target - camera.eye);
    const Vec3 right = camera.up_is_across_view() ? unit(cross(forward, camera.up)) : Vec3{1, 0, 0};
    const Transform placement{right, cross(right, forward), forward * -1, camera.eye};

    const Region region = settings.region.value_or(Region{});
    const double scale = settings.size.height / camera.view_height(), across = scale / camera.pixel_aspect;
    const double x = settings.size.width / 2.0 - region.left - camera.shift_x * settings.size.height;
    const double y = settings.size.height / 2.0 - region.top + camera.shift_y * settings.size.height;
    const Matrix4 to_pixel =
        camera.projection == Projection::Perspective
            ? Matrix4{{{across, 0, -x, 0}, {0, -scale, -y, 0}, {0, 0, -1, 0}, {0, 0, -1, 0}}}
            : Matrix4{{{across, 0, 0, x}, {0, -scale, 0, y}, {0, 0, -1, 0}, {0, 0, 0, 1}}};
    const Matrix4 to_camera = to_matrix(placement.inverse());
    return {to_matrix(placement), to_camera, to_pixel, product(to_pixel, to_camera)};
}

Projector::Projector(const Camera& camera, const RenderSettings& settings)
    : camera_(camera),
      matrices_(matrices_of(camera, settings)),
      to_camera_(to_transform(matrices_.world_to_camera)) {}

Projector::Pixel Projector::of_point(Vec3 point) const {
    return of_local(to_camera_.point(point));
}

Projector::Pixel Projector::of_direction(Vec3 direction) const {
    return camera_.projection == Projection::Perspective ? of_local(to_camera_.direction(direction))
                                                         : Pixel{};
}

Projector::Pixel Projector::of_local(Vec3 point) const {
    if (camera_.panorama) return {};
    if (camera_.projection == Projection::Perspective) {
        if (point.z >= 0) return {};
        const auto [x, y] = camera_.distortion.apply(-point.x / point.z, point.y / point.z);
        point = {x, -y, -1};
    }
    const Vec3 pixel = to_transform(matrices_.camera_to_pixel).point(point);
    return std::array{pixel.x, pixel.y};
}

}  // namespace equilux
