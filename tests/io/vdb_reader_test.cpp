#include "engine/io/vdb/vdb_reader.hpp"

#include <numbers>
#include <numeric>

#include <libdeflate.h>

#include "engine/base/bytes.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using Grids = std::vector<std::shared_ptr<const VoxelGrid>>;

Grids grids_in(const std::string& bytes) {
    return read_vdb(std::as_bytes(std::span(bytes)), "a.vdb");
}

float voxel_at(const VoxelGrid& grid, int x, int y, int z, std::size_t channel = 0) {
    const auto brick =
        std::ranges::find(grid.bricks, std::array{x >> 3, y >> 3, z >> 3}, &VoxelGrid::Brick::place);
    if (brick == grid.bricks.end()) return 0;
    return grid.values.at((brick->run * 512 + (x & 7) * 64 + (y & 7) * 8 + (z & 7)) * grid.channels +
                          channel);
}

/// One grid with one leaf, written as a stream, in the ways that OpenVDB's Python module cannot be made to.
struct OneLeaf {
    std::uint32_t version = 224, compression = 0;
    std::string type = "Tree_float_5_4_3", parent, map = "ScaleTranslateMap";
    double scale = 2;
    std::array<std::int32_t, 3> origin{-4096, 0, 0};
    std::vector<std::array<std::int32_t, 3>> root_tiles;

    std::string bytes() const {
        ByteWriter out;
        const auto text = [&](const std::string& words) {
            out.put(static_cast<std::uint32_t>(words.size())).bytes += words;
        };
        out.put(std::int64_t{0x56444220}, version, 9, 0, false, std::array<char, 36>{}, 0, 1);
        for (const std::string& words : {std::string("smoke"), type, parent}) text(words);
        out.put(std::array<std::int64_t, 3>{}, compression, 0);
        text(map);
        out.put(Vec3{1, 2, 3}, std::array<Vec3, 5>{{{scale, 3, 4}}});
        out.put(1, 0.0F, static_cast<int>(root_tiles.size()), 1);
        for (const auto& place : root_tiles) out.put(place, 1.0F, true);
        out.put(origin);
        for (const std::size_t children : {32 * 32 * 32, 16 * 16 * 16}) {
            out.bytes += '\2' + std::string(2 * children / 8 - 1, '\0');
            put_values(out, std::vector<float>(children));
        }
        std::vector<float> voxels(512);
        std::iota(voxels.begin(), voxels.end(), 0.0F);
        voxels[9] = NAN;
        voxels[10] = INFINITY;
        for (int times = 0; times < 2; ++times) out.bytes += '\0' + std::string(63, '\xFF');
        put_values(out, voxels);
        return out.bytes;
    }

    void put_values(ByteWriter& out, const std::vector<float>& values) const {
        out.put('\6');
        std::string chunk = bytes_of(values);
        if (compression == 1) {
            libdeflate_compressor* const zip = libdeflate_alloc_compressor(1);
            chunk.resize(
                libdeflate_zlib_compress(zip, values.data(), chunk.size(), chunk.data(), chunk.size()));
            libdeflate_free_compressor(zip);
            out.put(std::uint64_t{chunk.size()});
        }
        out.bytes += chunk;
    }
};

TEST_CASE("OpenVDB's own grids are read voxel for voxel, and those of other types are skipped") {
    const Grids grids = grids_in(exported("kinds.vdb"));
    std::string names;
    for (const auto& grid : grids) names += fmt::format("{} {}, ", grid->name, grid->channels);
    REQUIRE(names == "float 1, half 1, double 1, vector 3, float 1, ball 1, ");
    for (const auto& grid : std::span(grids).first(5)) {
        int wrong = 0;
        for (int i = 0; i < 8 * 8 * 16; ++i) {
            const float expected = i < 8 * 8 * 11 ? static_cast<float>(i) / 4 + 1 : 0;
            wrong += voxel_at(*grid, i % 8, i / 8 % 8, i / 64) != expected ? 1 : 0;
        }
        CHECK_MESSAGE(wrong == 0, grid->name);
        CHECK(voxel_at(*grid, 31, 15, 7) == 3);
        CHECK(voxel_at(*grid, 31, 15, 8) == 0);
    }
    CHECK(voxel_at(*grids[3], 4, 0, 0, 2) == -2);
    CHECK(voxel_at(*grids[3], 16, 0, 0, 2) == -3);
    CHECK(grids[4]->to_mesh.point({1, 1, 0}) == Vec3{2, 8, 7});

    // The tiles share one run.
    CHECK(voxel_at(*grids[0], 255, 127, 127) == 3);
    CHECK(grids[0]->bricks.size() == 2 + 4 + 16 * 16 * 16);
    CHECK(grids[0]->values.size() == 3 * 512);
}

TEST_CASE("a level set becomes fog that fills it") {
    const auto ball = grids_in(exported("kinds.vdb")).back();
    double voxels = 0;
    for (const VoxelGrid::Brick& brick : ball->bricks) {
        for (const float value : std::span(ball->values).subspan(brick.run * VoxelGrid::brick_voxels, 512))
            voxels += value;
    }
    CHECK(voxels * ball->to_mesh.determinant() ==
          doctest::Approx(4000 * std::numbers::pi / 3).epsilon(0.002));
    CHECK(voxel_at(*ball, 40, 40, 40) == 1);
    CHECK(voxel_at(*ball, 60, 40, 40) == 0.5F);
}

TEST_CASE("plain and zipped streams are read, with inactive voxels as zero and every value finite") {
    for (const std::uint32_t compression : {0, 1}) {
        const auto grid = grids_in(OneLeaf{.compression = compression}.bytes()).at(0);
        CHECK(grid->to_mesh.point({1, 1, 1}) == Vec3{3, 5, 7});
        const auto at = [&](int i) { return voxel_at(*grid, -4096 + i / 64, i / 8 % 8, 128 + 8 + i % 8); };
        CHECK(std::array{at(7), at(8), at(9), at(10), at(511)} ==
              std::array{0.0F, 8.0F, 0.0F, 1e15F, 511.0F});
    }
}

TEST_CASE("a .vdb that cannot be read is refused with its cause") {
    const std::string puff = exported("puff.vdb"), plain = OneLeaf{}.bytes();
    std::string zipped = OneLeaf{.compression = 1}.bytes();
    zipped.back() ^= 1;
    for (const auto& [bytes, cause] : std::vector<std::pair<std::string, const char*>>{
             {"", "a.vdb: it does not start as an OpenVDB file does"},
             {puff.substr(0, puff.size() - 1), "damaged OpenVDB file: grid 'density': the file ends before"},
             {plain.substr(0, plain.size() - 1), "damaged OpenVDB file: grid 'smoke': a record is too short"},
             {zipped, "a zipped chunk cannot be unpacked"},
             {OneLeaf{.version = 220}.bytes(), "found version 220 of OpenVDB's format, expected 222 to 225"},
             {OneLeaf{.compression = 8}.bytes(), "its compression is of no known kind"},
             {OneLeaf{.type = "Tree_bool_5_4_3"}.bytes(), "its type Tree_bool_5_4_3 is not read"},
             {OneLeaf{.parent = "smoke"}.bytes(), "an instance of a grid that is not there"},
             {OneLeaf{.map = "NonlinearFrustumMap"}.bytes(), "resample it with a linear transform"},
             {OneLeaf{.scale = 0}.bytes(), "its transform is flat"},
             {OneLeaf{.origin{8}}.bytes(), "a node is out of line"},
             {OneLeaf{.origin{1 << 22}}.bytes(), "voxels over the limit of 4194304 from its origin"},
             {OneLeaf{.root_tiles{{4096}}}.bytes(), "512 MiB plus 1000 times the file's size"}})
        CHECK(message_of([&, &file = bytes] { grids_in(file); }) == doctest::Contains(cause));
}

TEST_CASE("whichever byte of a Blosc chunk is damaged, the grid is sound or is refused") {
    const std::string puff = exported("puff.vdb");
    int refused = 0;
    for (std::size_t back = 1; back <= 120; ++back) {
        std::string damaged = puff;
        damaged[puff.size() - back] ^= '\x91';
        try {
            const auto grid = grids_in(damaged).at(0);
            CHECK(std::ranges::all_of(grid->values, is_moderate));
        } catch (const InputError&) {
            ++refused;
        }
    }
    CHECK(refused > 20);
}

}  // namespace
}  // namespace equilux::test
