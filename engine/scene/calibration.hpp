#pragma once

#include <vector>

#include "engine/scene/camera.hpp"

// Cameras as computer vision describes them. Each function throws InputError, and then changes nothing.

namespace equilux {

enum class CameraAxes {
    OpenGl,  ///< +x is right, +y is up, and the view is along -z.
    OpenCv,  ///< +x is right, +y is down, and the view is along +z.
};

/// The target, which only sets the focus, goes as far from the new eye as the old target is.
void set_pose(Camera& camera, const Transform& camera_to_world, CameraAxes axes);

/// In pixels of a picture of this size, from its top left corner.
struct Calibration {
    double width = 0, height = 0;
    double fl_x = 0, fl_y = 0, cx = 0, cy = 0;
};

void set_calibration(Camera& camera, const Calibration& calibration);

/// The coefficients are in OpenCV's order, and those that are left out are zero.
Distortion distortion_of(const std::vector<double>& coefficients, bool is_fisheye);

}  // namespace equilux
