#pragma once

#include "engine/checkpoint/identity.hpp"
#include "engine/session/settings.hpp"

namespace equilux {

/// What a version 1 checkpoint of this picture would hold as its identity. Models and panoramas are read more
/// fully now than they were then, so their files are read again in the old way.
PictureIdentity first_release_identity(const Scene& scene, const RenderSettings& settings);

}  // namespace equilux
