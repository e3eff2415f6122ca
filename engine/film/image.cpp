#include "engine/film/image.hpp"

#include <atomic>
#include <cstddef>

#include "engine/base/parallel.hpp"

namespace equilux {

bool Image::is_transparent() const {
    if (!has_passes()) return channels > alpha;
    std::atomic<bool> found = false;
    const std::size_t row_length = static_cast<std::size_t>(width) * channels;
    visit_in_parallel(height, threads_worth(), [&](std::size_t row) {
        for (std::size_t i = row * row_length + alpha; i < (row + 1) * row_length && !found; i += channels) {
            if (values[i] < 0.999F) found = true;
        }
    });
    return found;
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
