#include "engine/scene/calibration.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"

namespace equilux {

namespace {

void require_between(double value, double least, double most, std::string_view what) {
    if (value >= least && value <= most) return;
    throw InputError(fmt::format("found {:g} for {}, expected {:g} to {:g}", value, what, least, most));
}

}  // namespace

void set_pose(Camera& camera, const Transform& camera_to_world, CameraAxes axes) {
    if (!camera_to_world.is_invertible() || camera_to_world.determinant() < 0)
        throw InputError("the matrix must not flatten or mirror the view");
    const double side = axes == CameraAxes::OpenGl ? 1 : -1;
    const double distance = length(camera.target - camera_to_world.origin);
    camera.eye = camera_to_world.origin;
    camera.target = camera.eye - unit(camera_to_world.z) * (side * (distance > 0 ? distance : 1));
    camera.up = unit(camera_to_world.y) * side;
    camera.clipping = {};
}

void set_calibration(Camera& camera, const Calibration& calibration) {
    const auto [width, height, fl_x, fl_y, cx, cy] = calibration;
    require_between(width, 1e-15, 1e15, "the picture's width");
    require_between(height, 1e-15, 1e15, "the picture's height");
    require_between(fl_y, 1e-5 * height, 5e4 * height, "fl_y");
    require_between(fl_x, 1e-3 * fl_y, 1e3 * fl_y, "fl_x");
    require_between(cx, -1e3 * height, 1e3 * height, "cx");
    require_between(cy, -1e3 * height, 1e3 * height, "cy");
    camera.projection = Projection::Perspective;
    camera.field_of_view = degrees(2 * std::atan(height / fl_y / 2));
    camera.pixel_aspect = fl_y / fl_x;
    camera.shift_x = (width / 2 - cx) / height;
    camera.shift_y = (cy - height / 2) / height;
}

Distortion distortion_of(const std::vector<double>& coefficients, bool is_fisheye) {
    Distortion distortion{.is_fisheye = is_fisheye};
    const std::size_t most = is_fisheye ? 4 : distortion.coefficients.size();
    for (std::size_t i = 0; i < coefficients.size(); ++i) {
        require_between(coefficients[i], -1e6, 1e6, "a coefficient of the distortion");
        if (i < most) distortion.coefficients[i] = coefficients[i];
        if (i < most || coefficients[i] == 0) continue;
        throw InputError(is_fisheye ? "a fisheye has only four coefficients, k1 to k4"
                                    : "a tilted sensor is not supported: expected at most 12 coefficients");
    }
    return distortion;
}

}  // namespace equilux
