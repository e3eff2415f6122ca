#include "engine/film/image.hpp"

#include <algorithm>
#include <cmath>

namespace equilux {

std::vector<std::uint8_t> to_display(const Image& image, const Display& display) {
    const auto gain = static_cast<float>(std::exp2(display.exposure));
    std::vector<std::uint8_t> bytes(3 * static_cast<std::size_t>(image.width) * image.height);
    std::uint8_t* byte = bytes.data();
    for (int y = image.height - 1; y >= 0; --y) {
        const float* pixel = &image.values[static_cast<std::size_t>(y) * image.width * image.channels];
        for (int x = 0; x < image.width; ++x, pixel += image.channels) {
            for (int channel = 0; channel < 3; ++channel) {
                const float level = std::pow(std::clamp(pixel[channel] * gain, 0.0F, 1.0F), 1 / 2.2F);
                *byte++ = static_cast<std::uint8_t>(std::lrint(255 * level));
            }
        }
    }
    return bytes;
}

}  // namespace equilux
