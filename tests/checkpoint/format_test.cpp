#include <doctest/doctest.h>

#include <random>
#include <sstream>

#include "engine/base/bytes.hpp"
#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/checkpoint/checkpoint.hpp"
#include "engine/io/load.hpp"
#include "tests/checkpoint/resealed.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {

namespace {

using doctest::Contains;

const PictureIdentity identity{7, 6, Lighting::Classic, {{"camera", 1}, {"spheres", 2}}};
constexpr TileGrid two_tiles{40, 8};

std::string saved(const Film& film) {
    const TemporaryFolder folder;
    save_checkpoint(folder / "file", identity, film);
    return read_file(folder / "file");
}

void read(const std::string& bytes, Film& film, const PictureIdentity& expected = identity) {
    std::istringstream stream(bytes);
    read_checkpoint(stream, expected, film);
}

void read(const std::string& bytes, const PictureIdentity& expected = identity) {
    Film film(two_tiles, 3, -20);
    read(bytes, film, expected);
}

/// A small file: one plane of the first tile holds `value`.
std::string small_file(std::uint64_t value = 200) {
    Film film(two_tiles, 3, -20);
    std::vector<std::uint64_t> sums(film.values_per_tile());
    sums[0] = value;
    film.merge({0, {2, 3}}, sums, 0);
    return saved(film);
}

}  // namespace

TEST_CASE("a film comes back exactly, with its holes, whatever its channels and the size of its sums") {
    std::mt19937_64 random(1);
    for (const int channels : {3, 4, 10}) {
        Film film({70, 40}, channels, -7), copy({70, 40}, channels, -7);
        std::vector<std::uint64_t> sums(film.values_per_tile()), copied(sums.size());
        for (std::uint32_t tile = 1; tile < film.grid().count(); ++tile) {
            for (std::size_t i = 0; i < sums.size(); ++i)
                sums[i] = random() >> (i / tile_pixels * 7 + tile) % 64;
            film.merge({tile, {0, tile}}, sums, 0);
            film.merge({tile, {100, spp_limit}}, sums, 0, {.capped = 1, .nan = 2});
        }
        read(saved(film), copy);
        CHECK(copy.summary().counts.capped == film.summary().counts.capped);
        CHECK(copy.summary().counts.nan == 10);
        for (std::uint32_t tile = 0; tile < film.grid().count(); ++tile) {
            CHECK(film.copy_tile(tile, sums).samples == copy.copy_tile(tile, copied).samples);
            CHECK(sums == copied);
        }
    }
}

TEST_CASE("the version 1 file still opens, and holds the same picture") {
    const auto fixture = source_folder() / "tests/checkpoint/version1";
    Film film(two_tiles, 3, -20);
    read(read_file(fixture / "render.ckpt"), film,
         identify_picture(load_scene(fixture / "scene.scn").scene, 7));
    CHECK(film.spp() == 8);
    CHECK(film.snapshot().values == read_pfm(fixture / "picture.pfm").values);
}

TEST_CASE("sums are converted if the unit has changed, unless they would overflow") {
    for (const int exponent : {-23, -18}) {
        Film film(two_tiles, 3, exponent);
        read(small_file(200), film);
        CHECK(film.snapshot().values[0] == 200.0F / (1 << 20));
    }
    Film finer(two_tiles, 3, -21);
    CHECK_THROWS_WITH_AS(read(small_file(1ULL << 63), finer), Contains("too large"), InputError);
}

TEST_CASE("a mismatch is refused, with everything that differs") {
    const PictureIdentity other{8, 5, Lighting::Physical, {{"camera", 3}, {"textures", 4}}};
    Film film({41, 8}, 10, -20);
    CHECK_THROWS_WITH_AS(read(small_file(), film, other),
                         "it holds another picture: --size was 40x8 and is now 41x8; --seed was 7 and is now "
                         "8; --max-depth was 6 "
                         "and is now 5; --lighting was classic and is now physical; the number of channels "
                         "(3 for colour, 4 with "
                         "alpha, 10 with albedo and normal) was 3 and is now 10; the scene differs in its "
                         "camera, spheres, textures",
                         InputError);
}

TEST_CASE("a file that is cut, extended or changed at any byte is refused as damaged") {
    const std::string whole = small_file();
    read(whole);
    for (std::size_t at = 0; at < whole.size(); ++at) {
        CAPTURE(at);
        CHECK_THROWS_WITH_AS(read(whole.substr(0, at)), Contains("damaged"), InputError);
        std::string changed = whole;
        changed[at] ^= static_cast<char>(1 << at % 8);
        CHECK_THROWS_WITH_AS(read(changed), Contains("damaged"), InputError);
    }
    CHECK_THROWS_WITH_AS(read(whole + '\n'), Contains("past its end"), InputError);
}

TEST_CASE("a newer version and absurd declared sizes are refused at once") {
    const std::string whole = small_file();
    REQUIRE(resealed(whole) == whole);
    const auto with = [&](std::size_t at, auto value) {
        return resealed(std::string(whole).replace(at, sizeof value, ByteWriter().put(value).bytes));
    };
    const std::size_t header = first_record + 4;
    const auto next_record = [&](std::size_t at) {
        return at + ByteReader(whole.substr(at - 4)).take<std::uint32_t>() + 12;
    };
    const std::size_t learning = next_record(header), tile = next_record(learning);
    const std::size_t release = header + 56;
    const std::size_t parts = release + 8 + ByteReader(whole.substr(release)).take<std::uint64_t>();
    const std::size_t noise = next_record(tile) - 12 - 8 - sizeof(TileNoise);
    CHECK_THROWS_WITH_AS(read(with(header + 16, -1.0F)), Contains("exposure is absurd"), InputError);
    CHECK_THROWS_WITH_AS(read(with(learning + 12, UINT64_MAX)), Contains("damaged"), InputError);
    CHECK_THROWS_WITH_AS(read(with(learning + 20, 1ULL << 40)), Contains("learning is absurd"), InputError);
    CHECK_THROWS_WITH_AS(read(with(noise, 2)), Contains("noise is absurd"), InputError);
    CHECK_THROWS_WITH_AS(read(with(8, 4)), Contains("version 4"), InputError);
    CHECK_THROWS_WITH_AS(read(with(first_record, UINT32_MAX)), Contains("limit of 16 MiB"), InputError);
    CHECK_THROWS_WITH_AS(read(with(header, INT32_MAX)), Contains("was 2147483647x8"), InputError);
    CHECK_THROWS_WITH_AS(read(with(header + 12, INT32_MIN)), Contains("unit is absurd"), InputError);
    CHECK_THROWS_WITH_AS(read(with(release, UINT64_MAX)), Contains("too short"), InputError);
    CHECK_THROWS_WITH_AS(read(with(parts, UINT64_MAX)), Contains("too short"), InputError);
    CHECK_THROWS_WITH_AS(read(with(parts + 8, '\x1b')), Contains("not text"), InputError);
    CHECK_THROWS_WITH_AS(read(with(tile, 1ULL << 61)), Contains("too short"), InputError);
    CHECK_THROWS_WITH_AS(read(with(tile + 8, SampleRange{3, 2})), Contains("out of order"), InputError);
    CHECK_THROWS_WITH_AS(read(with(tile + 12, spp_limit + 1)), Contains("out of order"), InputError);
    CHECK_THROWS_WITH_AS(read(with(tile + 16, '\x09')), Contains("wider than 64 bits"), InputError);
}

}  // namespace equilux::test
