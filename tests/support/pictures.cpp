#include "tests/support/pictures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <string>

namespace equilux::test {

namespace {

std::vector<double> block_means(const Image& image, int across, int down) {
    std::vector<double> means(3 * across * down), counts(means.size());
    const float* pixel = image.values.data();
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x, pixel += image.channels) {
            const int block = y * down / image.height * across + x * across / image.width;
            for (int channel = 0; channel < 3; ++channel) {
                means[3 * block + channel] += pixel[channel];
                ++counts[3 * block + channel];
            }
        }
    }
    std::ranges::transform(means, counts, means.begin(), std::divides{});
    return means;
}

}  // namespace

Image read_pfm(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string kind;
    Image image;
    double scale = 0;
    file >> kind >> image.width >> image.height >> scale;
    if (kind != "PF" || file.get() != '\n' || (scale < 0) != (std::endian::native == std::endian::little)) {
        throw std::runtime_error(path.string() + " is not a colour PFM in this machine's byte order");
    }
    image.values.resize(3 * static_cast<std::size_t>(image.width) * image.height);
    file.read(reinterpret_cast<char*>(image.values.data()), std::ssize(image.values) * sizeof(float));
    const auto finite = [](float value) { return std::isfinite(value); };
    if (!file || file.get() != EOF || !std::ranges::all_of(image.values, finite)) {
        throw std::runtime_error(path.string() + " has the wrong length, or holds NaN or infinity");
    }
    return image;
}

double mean_of(const Image& image) {
    const std::vector<double> means = block_means(image, 1, 1);
    return (means[0] + means[1] + means[2]) / 3;
}

Difference difference(const Image& image, const Image& reference, int blocks_across, int blocks_down) {
    constexpr double dark = 0.02;  // keeps relative errors finite in black regions
    const std::vector<double> found = block_means(image, blocks_across, blocks_down);
    const std::vector<double> expected = block_means(reference, blocks_across, blocks_down);
    Difference result;
    int lit = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double error = (found[i] - expected[i]) / (expected[i] + dark);
        result.worst = std::max(result.worst, std::abs(error));
        if (expected[i] <= dark) continue;
        result.bias += error;
        ++lit;
    }
    if (lit == 0) throw std::runtime_error("the reference picture is black");
    result.bias /= lit;
    return result;
}

}  // namespace equilux::test
