#pragma once

#include "engine/film/camera_matrices.hpp"
#include "engine/scene/camera.hpp"
#include "engine/session/settings.hpp"

namespace equilux {

Matrix4 to_matrix(const Transform& transform);
/// The last row is ignored.
Transform to_transform(const Matrix4& matrix);

/// For the picture that the settings ask for, which may be a region.
CameraMatrices matrices_of(const Camera& camera, const RenderSettings& settings);

}  // namespace equilux
