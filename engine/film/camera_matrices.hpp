#pragma once

#include "engine/base/vec3.hpp"

namespace equilux {

/// The camera's space is glTF's: +x is to the right, +y is up, and the view is along -z.
struct CameraMatrices {
    Matrix4 camera_to_world{}, world_to_camera{};
    /// These give (x w, y w, depth, w), where x and y count pixels from the picture's top left corner and the
    /// depth is along the view.
    Matrix4 camera_to_pixel{}, world_to_pixel{};
};

}  // namespace equilux
