// Textures of shorts and floats, sets of tiles, cubic filtering and clipping.

#include <doctest/doctest.h>

#include "engine/pack/glowing_texture.hpp"
#include "engine/pack/rows.hpp"
#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

TextureImage greys(int width, const std::vector<float>& levels) {
    std::vector<float> rgba;
    for (const float level : levels) rgba.insert(rgba.end(), {level, level, level, 1});
    return float_image(width, static_cast<int>(levels.size()) / width, rgba);
}

/// A square that glows all over with the image's value at (u, v).
MeshSet glow_at(TextureImage image, float u, float v, TextureFilter filter = TextureFilter::Bilinear,
                Wrap wrap = Wrap::Repeat, float strength = 1) {
    MeshSet set;
    const Texture texture{set.texture(std::move(image)).image, 0, {0, 0, u}, {0, 0, v}, wrap, wrap, filter};
    MeshMaterial material = glowing({strength, strength, strength});
    material.emission_texture = texture;
    return set.add(square_mesh(), material);
}

Vec3 all_of(double level) {
    return {level, level, level};
}

TextureImage three_tiles() {
    return tiled_image({{1001, {1, 1, {{0, 255, 0, 255}}}},
                        {1002, greys(2, {2, 4})},
                        {1012, short_image(1, 1, std::vector<std::uint16_t>{0, 0, 65535, 65535})}});
}

TEST_CASE("shorts are decoded from sRGB, and floats are linear") {
    const TextureImage shorts = short_image(1, 1, std::vector<std::uint16_t>{100, 2700, 3984, 65535});
    const auto level = [](float code) { return 100 * decode_srgb(code / 65535); };
    CHECK(glow_at(shorts, 0, 0, TextureFilter::Nearest, Wrap::Repeat, 100)
              .shows({level(100), level(2700), level(3984)}));
    CHECK(glow_at(float_image(1, 1, Rgba{0.5F, 7, -3, 1}), 0, 0).shows({0.5, 7, 0}));
    CHECK(glow_at(greys(2, {1, 5}), 0.375F, 0).shows(all_of(2)));
}

TEST_CASE("a colour map reflects no more than all the light, and no less than none") {
    MeshSet set;
    MeshMaterial material = matte({0.5F, 0.5F, 0.5F});
    material.colour_texture = set.texture(float_image(1, 1, Rgba{9, 0.5F, -1, 1}));
    CHECK(set.add(square_mesh(), material).under_sky().shows({0.5, 0.25, 0}));
}

TEST_CASE("the cubic filter is the B-spline, at every kind of edge") {
    // It weighs four texels by 1, 23, 23 and 1 forty-eighths halfway between two, and three by 1, 4 and 1
    // sixths on one.
    const TextureImage row = greys(4, {1, 2, 4, 8});
    const auto at = [&](float u, Wrap wrap) { return glow_at(row, u, 0.5F, TextureFilter::Cubic, wrap); };
    CHECK(at(0.375F, Wrap::Repeat).shows(all_of((1 + 4 * 2 + 4) / 6.0)));
    CHECK(at(0, Wrap::Repeat).shows(all_of((4 + 23 * 8 + 23 + 2) / 48.0)));
    CHECK(at(1, Wrap::Mirror).shows(all_of((4 + 23 * 8 + 23 * 8 + 4) / 48.0)));
    CHECK(at(1, Wrap::Clamp).shows(all_of((4 + 47 * 8) / 48.0)));
    CHECK(at(1, Wrap::Clip).shows(all_of((4 + 23 * 8) / 48.0 * 4 / 6)));
    const TextureImage column{1, 2, {{0, 0, 0, 255}, {255, 255, 255, 255}}};
    CHECK(glow_at(column, 0, 0.25F, TextureFilter::Cubic).shows(all_of(2 / 6.0)));
}

TEST_CASE("a clipped image fades to black at its edge") {
    const TextureImage plain{1, 1, {{255, 255, 255, 255}}};
    CHECK(glow_at(plain, 1.25F, 0.5F, TextureFilter::Bilinear, Wrap::Clip).shows(all_of(0.25)));
    CHECK(glow_at(plain, 0.99F, 0.01F, TextureFilter::Nearest, Wrap::Clip).shows(all_of(1)));
    CHECK(glow_at(plain, 0.5F, -0.01F, TextureFilter::Nearest, Wrap::Clip).shows({}));
    CHECK(glow_at(plain, -1e14F, 1e14F, TextureFilter::Cubic, Wrap::Clip).shows({}));
}

TEST_CASE(
    "tiles count rightwards and upwards, are magenta where there is none, and are sampled as they glow") {
    const Vec3 magenta{1, 0, 1};
    const std::vector<std::tuple<float, float, Vec3>> lookups{
        {0.5F, 0.5F, {0, 1, 0}},  {1.25F, 0.5F, all_of(2)}, {1.75F, 0.5F, all_of(4)},
        {1.5F, -0.5F, {0, 0, 1}}, {-0.5F, 1.5F, {0, 1, 0}}, {0.5F, -0.5F, magenta},
        {2.5F, -0.5F, magenta},   {11.5F, 0.5F, magenta},   {-1.5F, 0.5F, magenta}};
    for (const auto& place : lookups) {
        const auto& [u, v, expected] = place;
        INFO(std::get<0>(place), ", ", std::get<1>(place));
        const MeshSet set = glow_at(three_tiles(), u, v);
        CHECK(set.shows(expected));
        const PackedScene packed = set.pack();
        const double mean =
            GlowingTexture(records<kernel::Triangle>(packed.tables->triangles)[0], *packed.tables)
                .rough_mean();
        CHECK(mean == doctest::Approx((expected.x + expected.y + expected.z) / 3));
    }
}

}  // namespace
}  // namespace equilux::test
