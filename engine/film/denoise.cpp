#include "engine/film/denoise.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#ifdef EQUILUX_DENOISER
#include <OpenImageDenoise/oidn.hpp>
#else
#include "engine/film/loaded_oidn.hpp"
namespace oidn = equilux::loaded_oidn;
#endif

#include "engine/system/limits.hpp"

namespace equilux {

std::uint64_t least_denoising_bytes(std::uint64_t pixels) {
    constexpr std::uint64_t smallest_tiles = std::uint64_t{256} << 20;
    return pixels * 9 * sizeof(float) + std::min(smallest_tiles, pixels * 1024);  // three images, with alpha
}

namespace {

void check(oidn::DeviceRef& device) {
    const char* message = nullptr;
    if (device.getError(message) != oidn::Error::None) {
        throw std::runtime_error(std::string("Open Image Denoise failed: ") + message);
    }
}

bool has_partial_alpha(const Image& image) {
    if (image.channels <= Image::alpha) return false;
    for (std::size_t i = Image::alpha; i < image.values.size(); i += image.channels) {
        if (image.values[i] > 0 && image.values[i] < 0.999F) return true;
    }
    return false;
}

/// Whether the pixel's alpha differs from that of any pixel near it.
bool alpha_varies_around(const Image& image, int x, int y) {
    constexpr int reach = 2;
    const auto alpha = [&](int column, int row) {
        return image
            .values[(static_cast<std::size_t>(row) * image.width + column) * image.channels + Image::alpha];
    };
    for (int row = std::max(y - reach, 0); row <= std::min(y + reach, image.height - 1); ++row) {
        for (int column = std::max(x - reach, 0); column <= std::min(x + reach, image.width - 1); ++column) {
            if (alpha(column, row) != alpha(x, y)) return true;
        }
    }
    return false;
}

/// Filters three channels that lie `stride` floats apart, guided by the image's albedo and normal.
std::vector<float> filtered(oidn::DeviceRef& device, Image& image, float* first, int stride, bool is_radiance,
                            DenoiseQuality quality) {
    oidn::FilterRef filter = device.newFilter("RT");
    const auto attach = [&](const char* name, float* values, int step) {
        filter.setImage(name, values, oidn::Format::Float3, image.width, image.height, 0,
                        step * sizeof(float));
    };
    attach("color", first, stride);
    if (image.has_passes()) {
        attach("albedo", &image.values[Image::albedo], image.channels);
        attach("normal", &image.values[Image::normal], image.channels);
    }
    std::vector<float> result(image.values.size() / image.channels * 3);
    attach("output", result.data(), 3);
    filter.set("hdr", is_radiance);
    filter.set("quality", quality == DenoiseQuality::Best ? oidn::Quality::High : oidn::Quality::Fast);
    // By default it works in tiles of up to about 2 GiB, whatever is free.
    constexpr std::uint64_t ample_mebibytes = 4096;
    if (const std::uint64_t free = os::available_memory() >> 20; free < ample_mebibytes)
        filter.set("maxMemoryMB", static_cast<int>(free / 2));
    filter.commit();
    filter.execute();
    check(device);
    return result;
}

/// A caught shadow's noise is all in the alpha. What is wholly clear or solid stays exactly so.
void denoise_alpha(oidn::DeviceRef& device, Image& image, DenoiseQuality quality) {
    const std::size_t pixels = image.values.size() / image.channels;
    std::vector<float> grey(3 * pixels);
    for (std::size_t i = 0; i < grey.size(); ++i)
        grey[i] = std::clamp(image.values[i / 3 * image.channels + Image::alpha], 0.0F, 1.0F);
    const std::vector<float> clean = filtered(device, image, grey.data(), 3, false, quality);
    for (std::size_t i = 0; i < pixels; ++i) {
        const float mean = (clean[3 * i] + clean[3 * i + 1] + clean[3 * i + 2]) / 3;
        const bool rounds_to_itself = std::abs(mean - grey[3 * i]) < 1.0F / 255;
        if (!rounds_to_itself &&
            alpha_varies_around(image, static_cast<int>(i % image.width), static_cast<int>(i / image.width)))
            grey[3 * i] = std::clamp(mean, 0.0F, 1.0F);
    }
    for (std::size_t i = 0; i < pixels; ++i) image.values[i * image.channels + Image::alpha] = grey[3 * i];
}

}  // namespace

std::string_view missing_denoiser() {
#ifdef EQUILUX_DENOISER
    return {};
#else
    return oidn::failure();
#endif
}

void denoise(Image& image, DenoiseQuality quality) {
    if (!missing_denoiser().empty()) throw std::runtime_error(std::string(missing_denoiser()));
    oidn::DeviceRef device = oidn::newDevice(oidn::DeviceType::CPU);
    check(device);
    // Pinning would move threads that the renderer has already placed.
    device.set("setAffinity", false);
    if (const std::optional<int> quota = os::cpu_quota()) device.set("numThreads", *quota);
    device.commit();
    check(device);

    const std::vector<float> colour =
        filtered(device, image, image.values.data(), image.channels, true, quality);
    if (has_partial_alpha(image)) denoise_alpha(device, image, quality);
    for (std::size_t i = 0; i < colour.size() / 3; ++i) {
        float* pixel = &image.values[i * image.channels];
        // The filter leaves a faint glow around objects, which would show once the picture is laid over
        // another.
        if (image.channels > Image::alpha && pixel[Image::alpha] == 0) continue;
        std::copy_n(&colour[3 * i], 3, pixel);
    }
}

}  // namespace equilux
