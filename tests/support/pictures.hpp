#pragma once

#include <filesystem>
#include <ostream>

#include "engine/film/image.hpp"

namespace equilux::test {

/// Reads a colour PFM. Throws if it is cut short, too long, or holds NaN or infinity.
Image read_pfm(const std::filesystem::path& path);

/// The mean of the colour channels.
double mean_of(const Image& image);

/// Relative errors between the mean colours of two pictures' blocks. As in CHECK(difference(a, b)), it is
/// true when they show the same picture; a noisy render needs fewer blocks, or limits of its own.
struct Difference {
    double bias = 0;  ///< The mean error over the blocks that are lit.
    double worst = 0;

    explicit operator bool() const { return bias > -0.01 && bias < 0.01 && worst < 0.1; }
    friend std::ostream& operator<<(std::ostream& stream, const Difference& found) {
        return stream << "bias " << found.bias << ", worst block " << found.worst;
    }
};

/// The pictures may differ in size, if the blocks divide both evenly.
Difference difference(const Image& image, const Image& reference, int blocks_across = 4, int blocks_down = 3);

}  // namespace equilux::test
