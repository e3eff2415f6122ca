#pragma once

#include <string_view>

#include "engine/io/images/image_decoder.hpp"

// The formats that stb_image lacks or misreads. These throw, with the cause, if a file is damaged or of a
// kind that they cannot read. A decoder is called only for a size that is within the limits.

namespace equilux {

ImageSize exr_size(std::string_view bytes);
TextureImage decode_exr(std::string_view bytes);

ImageSize radiance_size(std::string_view bytes);
TextureImage decode_radiance(std::string_view bytes);

ImageSize tiff_size(std::string_view bytes);
TextureImage decode_tiff(std::string_view bytes);

/// For a PGM or PPM file with two bytes to a sample.
TextureImage decode_deep_pnm(std::string_view bytes);

}  // namespace equilux
