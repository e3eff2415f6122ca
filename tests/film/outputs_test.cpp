#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <doctest/doctest.h>
#include <stb_image.h>

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>

#include "engine/film/image_file.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Channels = std::map<std::string, std::vector<float>>;

Bytes through_png(const Image& image) {
    const TemporaryFolder folder;
    write_image(folder / "a.png", image);
    int width = 0, height = 0, channels = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> bytes(
        stbi_load((folder / "a.png").c_str(), &width, &height, &channels, 0), stbi_image_free);
    return {bytes.get(), bytes.get() + width * height * channels};
}

Channels through_exr(const Image& image) {
    const TemporaryFolder folder;
    write_image(folder / "a.EXR", image, {.exposure = 3, .tonemap = Tonemap::Filmic});
    Imf::InputFile file((folder / "a.EXR").c_str());
    Channels found;
    Imf::FrameBuffer frame;
    for (auto channel = file.header().channels().begin(); channel != file.header().channels().end();
         ++channel) {
        std::vector<float>& values = found[channel.name()];
        values.resize(static_cast<std::size_t>(image.width) * image.height);
        frame.insert(channel.name(), Imf::Slice::Make(Imf::FLOAT, values.data(), file.header().dataWindow()));
    }
    file.setFrameBuffer(frame);
    file.readPixels(0, image.height - 1);
    return found;
}

Image counting(int width, int height, int channels) {
    Image image{width, height, channels,
                std::vector<float>(static_cast<std::size_t>(width) * height * channels)};
    std::iota(image.values.begin(), image.values.end(), 0.0F);
    return image;
}

TEST_CASE("an EXR runs from the top down, and holds every channel exactly") {
    CHECK(through_exr({1, 1, 3, {0.1F, 1e9F, 0}}) == Channels{{"R", {0.1F}}, {"G", {1e9F}}, {"B", {0}}});
    CHECK(through_exr(counting(2, 2, 4)).at("A") == std::vector<float>{11, 15, 3, 7});
    CHECK(through_exr(counting(1, 1, 10)) == Channels{{"R", {0}},
                                                      {"G", {1}},
                                                      {"B", {2}},
                                                      {"A", {3}},
                                                      {"albedo.R", {4}},
                                                      {"albedo.G", {5}},
                                                      {"albedo.B", {6}},
                                                      {"normal.X", {7}},
                                                      {"normal.Y", {8}},
                                                      {"normal.Z", {9}}});
    // Rows are compressed sixteen at a time.
    const std::vector<float> column = through_exr(counting(1, 40, 3)).at("R");
    for (int row = 0; row < 40; ++row) CHECK(column[row] == 3 * (39 - row));
}

TEST_CASE("a PNG's alpha is not premultiplied, and is there only for a transparent picture") {
    CHECK(through_png({3, 1, 4, {0.2F, 0.1F, 0, 0.2F, 0, 0, 0, 0, 1, 1, 1, 1}}) ==
          Bytes{255, 188, 0, 51, 0, 0, 0, 0, 255, 255, 255, 255});
    CHECK(through_png({1, 1, 4, {1, 0, 0, 1}}) == Bytes{255, 0, 0, 255});
    CHECK(through_png({1, 1, 10, {1, 0, 0, 1, 5, 5, 5, 5, 5, 5}}) == Bytes{255, 0, 0});
    CHECK(through_png({1, 1, 10, {1, 0, 0, 0.2F, 5, 5, 5, 5, 5, 5}}) == Bytes{255, 0, 0, 51});
}

TEST_CASE("dropping the layers keeps the colour, and any transparency") {
    Image image = counting(2, 1, 10);
    CHECK(without_passes(image).values == std::vector<float>{0, 1, 2, 10, 11, 12});
    image.values[13] = 0.5;
    CHECK(without_passes(image).values == std::vector<float>{0, 1, 2, 3, 10, 11, 12, 0.5});
}

TEST_CASE("the filmic curve keeps black and middle grey, and rolls highlights off towards white") {
    const auto filmic = [](float red, float others) {
        return to_display({1, 1, 3, {red, others, others}}, {.tonemap = Tonemap::Filmic});
    };
    CHECK(filmic(0, 0) == Bytes{0, 0, 0});
    CHECK(filmic(0.18F, 0.18F) == to_display({1, 1, 3, {0.18F, 0.18F, 0.18F}}, {}));
    for (const float level : {0.01F, 0.1F, 1.0F, 2.0F, 4.0F, 8.0F})
        CHECK(filmic(level, level) < filmic(2 * level, 2 * level));
    CHECK(filmic(1, 0)[1] < 50);
    CHECK(filmic(1e30F, 0) == Bytes{255, 255, 255});
}

}  // namespace
}  // namespace equilux::test
