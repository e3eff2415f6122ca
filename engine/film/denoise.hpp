#pragma once

#include <cstdint>
#include <string_view>

#include "engine/film/image.hpp"

namespace equilux {

/// Empty if there is a denoiser; otherwise a message that says why not, or how to get one.
std::string_view missing_denoiser();

enum class DenoiseQuality { Fast, Best };

/// Filters the colour and alpha with Open Image Denoise, guided by the albedo and normal layers if
/// the image has them. Other channels are kept. Any thread may call it. Throws std::runtime_error, leaving
/// `image` as it was.
void denoise(Image& image, DenoiseQuality quality = DenoiseQuality::Best, bool may_use_gpu = false);

/// Whether the denoiser has a module for one of this machine's GPUs. The first call takes some tenths of a
/// second.
bool open_gpu_denoiser();

/// The memory that denoise() cannot do without. It is quicker with more, and takes that if it is there.
std::uint64_t least_denoising_bytes(std::uint64_t pixels);

}  // namespace equilux
