#include "engine/film/film.hpp"

#include <doctest/doctest.h>

#include <stb_image.h>
#include "engine/film/packed_sums.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/film/image_file.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {
namespace {

using Sums = std::vector<std::uint64_t>;

TEST_CASE("a pixel is the mean of its own tile's samples, or black") {
    Film film({35, 33}, 3, -2);
    Sums sums(film.values_per_tile());
    for (int channel = 0; channel < 3; ++channel)
        sums[channel * tile_pixels + 5 * tile_side + 2] = 8 << channel;
    film.merge({1, {0, 1}}, sums, 0);
    film.merge({1, {5, 8}}, sums, 7);

    std::vector<float> expected(35 * 33 * 3);
    std::ranges::copy(std::array{1, 2, 4}, &expected[3 * (5 * 35 + 34)]);
    CHECK((film.snapshot().values == expected));
    const Film::TileState state = film.tile_states()[1];
    CHECK(state.samples.ranges() == std::vector<SampleRange>{{0, 1}, {5, 8}});
    CHECK(state.last_worker == 7);

    CHECK(film.spp() == 0);
    for (const std::uint32_t tile : {0, 2, 3}) film.merge({tile, {0, 3 + tile}}, sums, 0);
    CHECK(film.spp() == 3);
}

TEST_CASE("the brightest samples at the most spp do not overflow") {
    Film film({1, 1}, 3, -20);
    const std::uint64_t brightest = (std::uint64_t{1} << 40) - (1 << 20);
    const Sums half(film.values_per_tile(), brightest * (spp_limit / 2));
    film.merge({0, {0, spp_limit / 2}}, half, 0);
    film.merge({0, {spp_limit / 2, spp_limit}}, half, 0);
    CHECK(film.snapshot().values == std::vector<float>(3, (1 << 20) - 1));
}

TEST_CASE("a sum that would overflow stays at the top, and is counted") {
    Film film({1, 1}, 3, -64);
    Sums sums(film.values_per_tile());
    sums[0] = 3ULL << 61;
    sums[tile_pixels] = 1ULL << 61;
    for (std::uint32_t sample = 0; sample < 4; ++sample) film.merge({0, {sample, sample + 1}}, sums, 0);
    CHECK(film.snapshot().values == std::vector<float>{0.25F, 0.125F, 0});
    CHECK(film.summary().counts.capped == 2);
}

TEST_CASE("the noise estimate is the displayed picture's true error, though early samples are noisier") {
    // The left tile is grey, with uniform noise in its left half. The right one is burnt out.
    Film film({64, 32}, 3, -20);
    film.meter_noise({.display = {.brightness = 1}});
    std::mt19937_64 random(1);
    for (std::uint32_t sample = 0; sample < 64; ++sample) {
        CHECK(film.summary().worst_noise.has_value() == (sample >= 16));
        const std::uint64_t spread = sample < 8 ? 1 << 19 : 1 << 17;
        Sums sums(film.values_per_tile(), 1 << 18);
        for (std::size_t i = 0; i < sums.size(); ++i)
            sums[i] += i % 32 < 16 ? random() % spread - spread / 2 : 0;
        film.merge({0, {sample, sample + 1}}, sums, 0);
        for (std::uint64_t& sum : sums) sum += 1 << 20;
        film.merge({1, {sample, sample + 1}}, sums, 0);
    }
    double squares = 0;
    const std::vector<float> values = film.snapshot().values;
    for (const float value : values) squares += value < 1 ? std::pow(std::sqrt(value) - 0.5, 2) : 0;
    const double error = std::sqrt(squares / static_cast<double>(values.size()));
    CHECK(std::abs(film.summary().mean_noise.value_or(0) / error - 1) < 0.08);
    CHECK(std::abs(film.summary().worst_noise.value_or(0) / (2 * error) - 1) < 0.12);
    CHECK(film.tile_states()[1].noise.mean_square == 0);
    CHECK(film.sample_counts() == std::vector<std::uint32_t>(std::size_t{64} * 32, 64));
}

TEST_CASE("a tile's noise is known at its target, in whichever order its spans come") {
    for (const auto& spans : {std::vector<SampleRange>{{0, 32}, {32, 100}}, {{32, 100}, {0, 32}}}) {
        Film film({32, 32}, 3, -20);
        film.meter_noise({.display = {.brightness = 1}});
        film.set_target(100);
        for (const SampleRange samples : spans) {
            CHECK_FALSE(film.summary().mean_noise);
            // Greys of 1/2 and 1/8 have a mean of 0.245.
            const std::uint64_t grey = samples.first == 0 ? 1 << 19 : 1 << 17;
            film.merge({0, samples}, Sums(film.values_per_tile(), grey * samples.count()), 0);
        }
        const double first = spans[0].count(), move = std::sqrt(first == 32 ? 0.5 : 0.125) - std::sqrt(0.245);
        CHECK(film.summary().mean_noise.value_or(0) ==
              doctest::Approx(std::abs(move) * std::sqrt(first / (100 - first))).epsilon(1e-3));
    }
}

TEST_CASE("packed counters add up as the plain ones do") {
    const Sums counters{0, 0, 1, UINT64_MAX, 0, 128, 0};
    Sums totals(counters.size(), 1);
    add_packed_counters(pack_counters(counters), totals);
    CHECK(totals == Sums{1, 1, 2, 0, 1, 129, 1});
    for (const std::size_t size : {5, 6, 8}) {
        totals.resize(size);
        CHECK_THROWS_AS(add_packed_counters(pack_counters(counters), totals), MalformedBytes);
    }
}

TEST_CASE("threads merge into one tile while snapshots see only whole merges") {
    constexpr std::uint32_t threads = 4, merges = 2000;
    Film film({32, 32}, 3, 0);
    const Sums fives(film.values_per_tile(), 5);
    const std::vector<float> expected(fives.size(), 5);
    film.merge({0, {0, 1}}, fives, 0);
    std::vector<std::jthread> workers(threads);
    for (std::uint32_t worker = 0; worker < threads; ++worker) {
        workers[worker] = std::jthread([&, worker] {
            for (std::uint32_t sample = 1 + worker * merges; sample <= (worker + 1) * merges; ++sample) {
                film.merge({0, {sample, sample + 1}}, fives, worker);
            }
        });
    }
    for (int look = 0; look < 200; ++look) CHECK((film.snapshot().values == expected));
    workers.clear();
    CHECK(film.spp() == 1 + threads * merges);
    CHECK((film.snapshot().values == expected));
}

const Image two_rows{1, 2, 3, {0, 0.5F, 1, 0.001F, 0.18F, 900}};

TEST_CASE("a PNG runs from the top down, exposed, clamped, and with a gamma of 2.2 if asked") {
    const TemporaryFolder folder;
    const auto written = [&](Display display) {
        display.encoding = Encoding::Gamma22;
        write_image(folder / "a.PNG", two_rows, display);
        int width = 0, height = 0, channels = 0;
        stbi_uc* bytes = stbi_load((folder / "a.PNG").c_str(), &width, &height, &channels, 0);
        REQUIRE(height == 2);
        std::vector<int> levels(bytes, bytes + width * height * channels);
        stbi_image_free(bytes);
        return levels;
    };
    CHECK(written({}) == std::vector{11, 117, 255, 0, 186, 255});
    CHECK(written({.exposure = -1}) == std::vector{8, 85, 255, 0, 136, 186});
}

TEST_CASE("a PFM runs from the bottom up, and holds the colour exactly") {
    const TemporaryFolder folder;
    write_image(folder / "a.pfm", two_rows, {.exposure = 3});
    CHECK(read_file(folder / "a.pfm").starts_with("PF\n1 2\n"));
    CHECK(read_pfm(folder / "a.pfm").values == two_rows.values);
    write_image(folder / "a.pfm", {2, 1, 4, {1, 2, 3, 1, 5, 6, 7, 1}});
    CHECK(read_pfm(folder / "a.pfm").values == std::vector<float>{1, 2, 3, 5, 6, 7});
}

TEST_CASE("a name must be of a format that holds the size") {
    CHECK_THROWS_AS(require_image_format("a.png.bak", 1, 1), InputError);
    CHECK_THROWS_AS(require_image_format("a.png", 16384, 16385), InputError);
    CHECK_NOTHROW(require_image_format("a.png", 16384, 16384));
    CHECK_NOTHROW(require_image_format("a.pfm", image_side_limit, image_side_limit));
}

}  // namespace
}  // namespace equilux::test
