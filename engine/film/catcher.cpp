#include "engine/film/catcher.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "kernels/passes.h"

namespace equilux {

namespace {

void resolve_pixel(std::span<float> pixel) {
    using namespace kernel;
    std::array<float, COLOUR_CHANNELS> ratios{};
    for (int i = 0; i < COLOUR_CHANNELS; ++i) {
        const float lit = pixel[CAUGHT_LIGHT_CHANNEL + i], unshadowed = pixel[UNSHADOWED_CHANNEL + i];
        // Rounding must not leave a haze on the page.
        ratios[i] = unshadowed > 0 && std::abs(lit - unshadowed) > 1e-4F * unshadowed ? lit / unshadowed : 1;
    }
    // Laid over white, a transparent picture gives the ratio back, as far as white allows.
    const float clear = pixel[CLEAR_CATCHER_CHANNEL], least = std::min(std::ranges::min(ratios), 1.0F);
    pixel[ALPHA_CHANNEL] += clear * (1 - least);
    for (int i = 0; i < COLOUR_CHANNELS; ++i) {
        const float shown =
            pixel[BACKDROP_CHANNEL + i] * ratios[i] + clear * (std::min(ratios[i], 1.0F) - least);
        pixel[i] = std::max(pixel[i] - pixel[CAUGHT_LIGHT_CHANNEL + i], 0.0F) + shown;
        if (pixel.size() > EMITTED_LAST_CHANNEL) pixel[EMITTED_CHANNEL + i] += shown;
    }
}

}  // namespace

void resolve_catcher(Image& image) {
    if (image.channels < kernel::CATCHER_CHANNELS) return;
    for (std::size_t first = 0; first < image.values.size(); first += image.channels)
        resolve_pixel(std::span(image.values).subspan(first, image.channels));
}

}  // namespace equilux
