#pragma once

#include <array>

namespace equilux {

/// In rows, to multiply column vectors.
using Matrix4 = std::array<std::array<double, 4>, 4>;

/// The camera's space is glTF's: +x is to the right, +y is up, and the view is along -z.
struct CameraMatrices {
    Matrix4 camera_to_world{}, world_to_camera{};
    /// These give (x w, y w, depth, w), where x and y count pixels from the picture's top left corner and the
    /// depth is along the view.
    Matrix4 camera_to_pixel{}, world_to_pixel{};
};

}  // namespace equilux
