#include "engine/film/image.hpp"

#include <cstddef>

namespace equilux {

bool Image::is_transparent() const {
    if (!has_passes()) return channels > alpha;
    for (std::size_t i = alpha; i < values.size(); i += channels) {
        if (values[i] < 0.999F) return true;
    }
    return false;
}

Image without_passes(Image image) {
    if (!image.has_passes()) return image;
    const std::size_t kept = image.is_transparent() ? 4 : 3;
    const std::size_t pixels = image.values.size() / image.channels;
    for (std::size_t i = 1; i < pixels; ++i) {
        for (std::size_t channel = 0; channel < kept; ++channel)
            image.values[i * kept + channel] = image.values[i * image.channels + channel];
    }
    image.values.resize(pixels * kept);
    image.channels = static_cast<int>(kept);
    return image;
}

}  // namespace equilux
