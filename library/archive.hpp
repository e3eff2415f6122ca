#pragma once

#include <string>
#include <string_view>

#include "engine/base/bytes.hpp"
#include "engine/film/image.hpp"
#include "engine/scene/scene.hpp"

// Scenes and images as bytes, for another process of the same version. Plain structs go as they lie in
// memory, so these are no format to store.

namespace equilux {

/// With the version, what it is and a checksum.
std::string sealed(std::string_view what, std::string bytes);
/// Throws std::invalid_argument unless it is whole, and that kind of thing from this version.
std::string_view unsealed(std::string_view what, std::string_view bytes);

void put_scene(ByteWriter& writer, const Scene& scene);
Scene take_scene(ByteReader& reader);

void put_image(ByteWriter& writer, const Image& image);
Image take_image(ByteReader& reader);

}  // namespace equilux
