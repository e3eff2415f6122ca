#include "engine/film/display.hpp"

#include <doctest/doctest.h>
#include <stb_image.h>

#include <cmath>
#include <memory>
#include <random>

#include "engine/film/encoders.hpp"
#include "engine/scene/rgb.hpp"

namespace equilux::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Colour = std::array<float, 3>;

Bytes decoded(const std::string& file) {
    int width = 0, height = 0, channels = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> bytes(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), static_cast<int>(file.size()),
                              &width, &height, &channels, 0),
        stbi_image_free);
    REQUIRE(bytes);
    return {bytes.get(), bytes.get() + width * height * channels};
}

TEST_CASE("every sRGB byte comes back as itself, in a PNG that says how it is encoded") {
    Image image{256, 1, 3};
    Bytes expected;
    for (int byte = 0; byte < 256; ++byte) {
        image.values.insert(image.values.end(), 3, decode_srgb(static_cast<float>(byte) / 255));
        expected.insert(expected.end(), 3, static_cast<std::uint8_t>(byte));
    }
    const std::string srgb = encode_png(image, {}),
                      gamma = encode_png(image, {.encoding = Encoding::Gamma22});
    CHECK(decoded(srgb) == expected);
    CHECK(decoded(gamma)[3 * 0x10] == 0x17);
    // Each chunk with the checksum that every PNG writer gives it.
    CHECK(srgb.substr(33, 13) == std::string("\0\0\0\1sRGB\0\xAE\xCE\x1C\xE9", 13));
    CHECK(gamma.substr(33, 16) == std::string("\0\0\0\4gAMA\0\0\xB1\x8F\x0B\xFC\x61\x05", 16));
    CHECK(gamma.find("sRGB") == std::string::npos);
}

TEST_CASE("a JPEG keeps a colour, and lays transparency on white") {
    const auto through_jpeg = [](const Image& image, const Bytes& expected) {
        const Bytes found = decoded(encode_jpeg(image, {}));
        for (std::size_t i = 0; i < 3; ++i) CHECK(std::abs(found.at(i) - expected[i]) <= 2);
    };
    through_jpeg({1, 1, 3, {1, 0.216F, 0}}, {255, 128, 0});
    through_jpeg({1, 1, 4, {0, 0, 0, 0.25F}}, {191, 191, 191});
}

TEST_CASE("PBR Neutral gives back a lit base colour, and compresses only what is brighter") {
    const Colour lit = apply_tonemap(Tonemap::Neutral, {0.74F, 0.34F, 0.14F});
    for (std::size_t i = 0; i < 3; ++i) CHECK(lit[i] == doctest::Approx(Colour{0.7F, 0.3F, 0.1F}[i]));
    CHECK(apply_tonemap(Tonemap::Neutral, {1, 1, 1})[0] == doctest::Approx(1 - 0.24 * 0.24 / 0.44));
    CHECK(apply_tonemap(Tonemap::Neutral, {1000, 0, 0})[1] > 0.99);
}

TEST_CASE("AgX keeps black and middle grey, is white 6.5 stops above it, and fades bright colours") {
    const auto grey = [](float level) { return apply_tonemap(Tonemap::Agx, {level, level, level})[1]; };
    CHECK(grey(0) < 1e-6);
    CHECK(grey(0.18F) == doctest::Approx(0.18).epsilon(0.001));
    CHECK(grey(16.3F) == doctest::Approx(1).epsilon(0.001));
    for (int stop = -12; stop < 4; ++stop) CHECK(grey(std::ldexp(1.0F, stop)) < grey(std::ldexp(2.0F, stop)));
    CHECK(apply_tonemap(Tonemap::Agx, {0.2F, 0, 0})[1] < 0.02);
    CHECK(apply_tonemap(Tonemap::Agx, {50, 0, 0})[1] > 0.7);
}

TEST_CASE("automatic exposure finds middle grey, whatever the scale, the noise, the background or a lamp") {
    for (const int stops : {-30, 0, 25}) {
        std::mt19937 random(1);
        Image image{64, 64, 3};
        for (int pixel = 0; pixel < 64 * 64; ++pixel) {
            const float level = 0.36F * std::generate_canonical<float, 24>(random);
            image.values.insert(image.values.end(), 3,
                                std::ldexp(pixel < 4      ? 1e6F
                                           : pixel < 1024 ? level
                                                          : 0,
                                           stops));
        }
        CHECK(std::abs(metered_exposure(image) + stops) < 0.15);
    }
    CHECK(metered_exposure({1, 1, 3, {0, 0, 0}}) == 0);
    CHECK(to_display({1, 1, 3, {900, 900, 900}}, {.auto_exposure = true}) == Bytes{118, 118, 118});
}

}  // namespace
}  // namespace equilux::test
