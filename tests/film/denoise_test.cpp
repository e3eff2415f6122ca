#include "engine/film/denoise.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

namespace equilux::test {
namespace {

constexpr int side = 64;

void require_denoiser() {
    if (missing_denoiser().empty()) return;
    Image image{1, 1, 3, {0, 0, 0}};
    REQUIRE_THROWS_WITH(denoise(image), doctest::Contains("scripts/install-denoiser"));
    REQUIRE_MESSAGE(std::getenv("EQUILUX_REQUIRE_DENOISER") == nullptr, missing_denoiser());
    constexpr int skipped = 77;
    std::exit(skipped);
}

/// Stripes that are too fine to tell from noise without the albedo.
float stripe(int pixel) {
    return pixel % 4 < 2 ? 0.4F : 0.6F;
}

Image noisy_stripes(int channels) {
    std::mt19937 random(1);
    Image image{side, side, channels};
    for (int pixel = 0; pixel < side * side; ++pixel) {
        const float albedo = stripe(pixel);
        const float light = albedo * 2 * std::generate_canonical<float, 24>(random);
        const std::array<float, 10> all{light, light, light, 1, albedo, albedo, albedo, 0, 0, 1};
        image.values.insert(image.values.end(), all.begin(), all.begin() + channels);
    }
    return image;
}

double error_of(const Image& image) {
    double sum = 0;
    for (int pixel = 0; pixel < side * side; ++pixel)
        sum += std::pow(image.values[pixel * image.channels] - stripe(pixel), 2);
    return std::sqrt(sum) / side;
}

TEST_CASE("denoising removes noise, and the layers help it to keep detail") {
    require_denoiser();
    for (const DenoiseQuality quality : {DenoiseQuality::Fast, DenoiseQuality::Best}) {
        Image plain = noisy_stripes(3);
        Image guided = noisy_stripes(10);
        const double before = error_of(plain);
        denoise(plain, quality);
        denoise(guided, quality);
        CHECK(error_of(plain) < before * 0.8);
        CHECK(error_of(guided) < before / 4);
        CHECK(error_of(guided) < error_of(plain));
    }
}

TEST_CASE("denoising leaves the other channels, and transparent pixels, as they are") {
    require_denoiser();
    Image image = noisy_stripes(10);
    std::fill_n(image.values.begin(), 4, 0);
    Image expected = image;
    denoise(image);
    for (std::size_t i = 10; i < image.values.size(); i += 10)
        std::copy_n(&image.values[i], 3, &expected.values[i]);
    CHECK((image.values == expected.values));
}

TEST_CASE("denoising cleans a shadow that is only in the alpha, and adds no haze beside it") {
    require_denoiser();
    std::mt19937 random(1);
    Image image{side, side, 10};
    for (int pixel = 0; pixel < side * side; ++pixel) {
        const float shadow = pixel < side * side / 2 ? 0.6F * std::generate_canonical<float, 24>(random) : 0;
        image.values.insert(image.values.end(), {0, 0, 0, shadow, 1, 1, 1, 0, 0, 1});
    }
    denoise(image);
    const auto alpha = [&](int x, int y) { return image.values[(y * side + x) * 10 + Image::alpha]; };
    for (int x = 0; x < side; ++x) {
        CHECK(std::abs(alpha(x, side / 4) - 0.3F) < 0.05F);
        CHECK(alpha(x, side / 2 + 3) == 0);
    }
}

}  // namespace
}  // namespace equilux::test
