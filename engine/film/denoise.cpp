#include "engine/film/denoise.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#ifdef EQUILUX_DENOISER
#include <OpenImageDenoise/oidn.hpp>
#endif

namespace equilux {

#ifdef EQUILUX_DENOISER

namespace {

void check(oidn::DeviceRef& device) {
    const char* message = nullptr;
    if (device.getError(message) != oidn::Error::None) {
        throw std::runtime_error(std::string("Open Image Denoise failed: ") + message);
    }
}

}  // namespace

std::string_view missing_denoiser() {
    return {};
}

void denoise(Image& image, DenoiseQuality quality) {
    oidn::DeviceRef device = oidn::newDevice(oidn::DeviceType::CPU);
    check(device);
    // Pinning would move threads that the renderer has already placed.
    device.set("setAffinity", false);
    device.commit();
    check(device);

    oidn::FilterRef filter = device.newFilter("RT");
    const auto attach = [&](const char* name, float* first, int stride) {
        filter.setImage(name, first, oidn::Format::Float3, image.width, image.height, 0,
                        stride * sizeof(float));
    };
    attach("color", image.values.data(), image.channels);
    if (image.has_passes()) {
        attach("albedo", &image.values[Image::albedo], image.channels);
        attach("normal", &image.values[Image::normal], image.channels);
    }
    const std::size_t pixels = image.values.size() / image.channels;
    std::vector<float> colour(3 * pixels);
    attach("output", colour.data(), 3);
    filter.set("hdr", true);
    filter.set("quality", quality == DenoiseQuality::Best ? oidn::Quality::High : oidn::Quality::Fast);
    filter.commit();
    filter.execute();
    check(device);

    for (std::size_t i = 0; i < pixels; ++i) {
        float* pixel = &image.values[i * image.channels];
        // The filter leaves a faint glow around objects, which would show once the picture is laid over
        // another.
        if (image.channels > Image::alpha && pixel[Image::alpha] == 0) continue;
        std::copy_n(&colour[3 * i], 3, pixel);
    }
}

#else

std::string_view missing_denoiser() {
    return "this build has no Open Image Denoise; run scripts/install-denoiser, or install version 2.3 or "
           "later yourself, and build again";
}

void denoise(Image& /*image*/, DenoiseQuality /*quality*/) {
    throw std::runtime_error(std::string(missing_denoiser()));
}

#endif

}  // namespace equilux
