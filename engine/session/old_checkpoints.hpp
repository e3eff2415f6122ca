#pragma once

#include "engine/checkpoint/identity.hpp"
#include "engine/options/settings.hpp"

namespace equilux {

/// What a version 1 checkpoint of this picture would hold as its identity. Models and panoramas are read more
/// fully now than they were then, so their files are read again in the old way.
PictureIdentity first_release_identity(const Scene& scene, const RenderSettings& settings);

/// Among the parts of a picture that has a model from a file, since release 0.3.
inline constexpr const char* readers_part = "readers";

/// What a checkpoint from release 0.2 may hold for the picture that is now `present`. Where a reader has been
/// mended since, its change cannot be told from one in the files, so those parts are taken from `saved`.
PictureIdentity second_release_identity(const Scene& scene, PictureIdentity present,
                                        const PictureIdentity& saved);

}  // namespace equilux
