// Textures of every depth, and sets of tiles, from their files to the tables.

#include <cmath>
#include <functional>
#include <limits>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <tiffio.h>

#include "engine/io/images/image_set.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/texture_limit.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;

using TiffTags = std::map<std::uint32_t, int>;

/// A 16-bit PGM file, one texel high.
std::string deep_pgm(const std::vector<int>& codes, int white = 65535) {
    std::string bytes = fmt::format("P5\n# 9 9\n{} 1\n{}\n", codes.size(), white);
    for (const int code : codes) bytes.append({static_cast<char>(code / 256), static_cast<char>(code % 256)});
    return bytes;
}

std::string fuzz_seed(const std::string& name) {
    return read_file(source_folder() / "tests/fuzz/seeds" / name);
}

struct ImageFiles : ModelFiles {
    TextureImage image_of(const std::string& bytes) {
        put("image", bytes);
        return load_texture_image(folder / "image");
    }

    /// `blocks` are its strips or its tiles.
    template <typename Sample>
    std::string tiff(int width, int height, TiffTags tags, std::vector<std::vector<Sample>> blocks,
                     const char* mode = "w") {
        tags.insert({{TIFFTAG_IMAGEWIDTH, width},
                     {TIFFTAG_IMAGELENGTH, height},
                     {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(Sample)},
                     {TIFFTAG_SAMPLEFORMAT, std::is_floating_point_v<Sample> ? SAMPLEFORMAT_IEEEFP
                                            : std::is_signed_v<Sample>       ? SAMPLEFORMAT_INT
                                                                             : SAMPLEFORMAT_UINT},
                     {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                     {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                     {TIFFTAG_COMPRESSION, COMPRESSION_LZW}});
        TIFF* file = TIFFOpen((folder / "made.tif").c_str(), mode);
        for (const auto& [tag, value] : tags) {
            const auto extra = static_cast<std::uint16_t>(value);
            REQUIRE((tag == TIFFTAG_EXTRASAMPLES ? TIFFSetField(file, tag, 1, &extra)
                                                 : TIFFSetField(file, tag, value)));
        }
        const auto write = tags.contains(TIFFTAG_TILEWIDTH) ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
        for (std::size_t i = 0; i < blocks.size(); ++i)
            write(file, i, blocks[i].data(), blocks[i].size() * sizeof(Sample));
        TIFFClose(file);
        return read_file(folder / "made.tif");
    }

    /// One texel high, with a letter for each channel.
    std::string exr(const std::string& channels, std::vector<float> values) {
        Imf::Header header(static_cast<int>(values.size() / channels.size()), 1);
        Imf::FrameBuffer frame;
        for (std::size_t i = 0; i < channels.size(); ++i) {
            header.channels().insert(channels.substr(i, 1), Imf::Channel(Imf::FLOAT));
            frame.insert(channels.substr(i, 1),
                         Imf::Slice::Make(Imf::FLOAT, &values[i], header.dataWindow(), 4 * channels.size()));
        }
        {
            Imf::OutputFile file((folder / "made.exr").c_str(), header);
            file.setFrameBuffer(frame);
            file.writePixels(1);
        }
        return read_file(folder / "made.exr");
    }

    const Model& with_maps(const std::string& maps) {
        put("a.mtl", "newmtl m\n" + maps);
        return load(
            "a.obj",
            "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 2 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    }
};

/// Its texels' channels in a row, each times `full`.
std::vector<float> channels_of(const TextureImage& image, float full = 1) {
    std::vector<float> values;
    for (const TexelGrid& grid : image.grids()) {
        for (std::size_t i = 0; i < grid.size(); ++i) {
            for (const float value : grid.at(i))
                values.push_back(full == 1 ? value : std::rint(value * full));
        }
    }
    return values;
}

std::vector<int> udims_of(const TextureImage& image) {
    std::vector<int> numbers;
    for (const TexelGrid& grid : image.grids()) numbers.push_back(grid.udim);
    return numbers;
}

using Channels = std::vector<float>;

TEST_CASE_FIXTURE(ImageFiles, "16-bit PNG and PNM files keep every bit, and 8-bit ones stay small") {
    CHECK(channels_of(image_of(fuzz_seed("deep.png")), 65535) == Channels{1, 258, 65534, 40000});
    CHECK(channels_of(image_of(deep_pgm({258, 3})), 65535) == Channels{258, 258, 258, 65535, 3, 3, 3, 65535});
    CHECK(channels_of(image_of(deep_pgm({1023}, 1023)))[0] == 1);
    CHECK(channels_of(image_of("P6 1 1 65535 \1\2\3\4\5\6"), 65535) == Channels{258, 772, 1286, 65535});
    CHECK(image_of("P5 1 1 255 \7").texels == Texels{{7, 7, 7, 255}});
}

TEST_CASE_FIXTURE(ImageFiles,
                  "EXR and Radiance textures keep their range, and hold nothing that is not finite") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    CHECK(channels_of(image_of(exr("RGB", {1e6F, -2, 1e-9F, NAN, infinity, -1e30F}))) ==
          Channels{1e6F, -2, 1e-9F, 1, 0, 65504, -1e15F, 1});
    CHECK(channels_of(image_of(exr("Y", {3}))) == Channels{3, 3, 3, 1});
    CHECK(channels_of(image_of(exr("RGBA", {1, 2, 3, 0.25F, 1, 2, 3, 0}))) ==
          Channels{4, 8, 12, 0.25F, 1, 2, 3, 0});
    CHECK(channels_of(
              image_of("#?RGBE\n\n-Y 1 -X 2\n" + bytes_of<std::uint8_t>({1, 0, 0, 136, 2, 3, 4, 146}))) ==
          Channels{2048, 3072, 4096, 1, 1, 0, 0, 1});

    std::vector<Imf::Rgba> orange(16, Imf::Rgba(2, 1, 0.5F));
    {
        Imf::RgbaOutputFile file((folder / "chroma.exr").c_str(), 4, 4, Imf::WRITE_YC);
        file.setFrameBuffer(orange.data(), 1, 4);
        file.writePixels(4);
    }
    CHECK(load_texture_image(folder / "chroma.exr").grids()[0].at(5)[0] == Approx(2).epsilon(0.02));
}

TEST_CASE_FIXTURE(ImageFiles, "a TIFF file may have any depth, order and layout") {
    const TiffTags rgb{{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB}, {TIFFTAG_SAMPLESPERPIXEL, 3}};
    const auto rgb_with = [&](TiffTags tags) {
        tags.insert(rgb.begin(), rgb.end());
        return tags;
    };
    CHECK(image_of(tiff<std::uint8_t>(1, 1, rgb, {{1, 2, 3}})).texels == Texels{{1, 2, 3, 255}});
    for (const char* mode : {"wl", "wb", "w8", "wb8"})
        CHECK(channels_of(image_of(tiff<std::uint16_t>(1, 1, rgb, {{1, 258, 3}}, mode)), 65535) ==
              Channels{1, 258, 3, 65535});
    CHECK(channels_of(image_of(tiff<float>(1, 1, rgb, {{-1, NAN, 300}}))) == Channels{-1, 0, 300, 1});
    CHECK(channels_of(image_of(tiff<double>(1, 1, {}, {{2.5}})))[2] == 2.5);
    CHECK(channels_of(image_of(
              tiff<std::uint16_t>(1, 1, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}}, {{0x4200}})))[0] == 3);
    CHECK(channels_of(image_of(tiff<std::int16_t>(1, 1, {}, {{-32767}})), 65535)[0] == 1);
    CHECK(channels_of(image_of(tiff<std::uint32_t>(1, 1, {}, {{5 << 16}})), 65535)[0] == 5);
    CHECK(image_of(tiff<std::uint8_t>(1, 1, {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}}, {{5}}))
              .texels[0][1] == 250);
    CHECK(image_of(tiff<std::uint8_t>(2, 1, {{TIFFTAG_BITSPERSAMPLE, 1}}, {{0x40}})).texels ==
          Texels{{0, 0, 0, 255}, {255, 255, 255, 255}});
    CHECK(image_of(tiff<std::uint8_t>(1, 1, rgb_with({{TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}}),
                                      {{1}, {2}, {3}}))
              .texels == Texels{{1, 2, 3, 255}});

    for (const int alpha : {EXTRASAMPLE_UNASSALPHA, EXTRASAMPLE_ASSOCALPHA}) {
        const std::uint8_t grey = alpha == EXTRASAMPLE_ASSOCALPHA ? 50 : 10;
        CHECK(image_of(tiff<std::uint8_t>(1, 1, {{TIFFTAG_SAMPLESPERPIXEL, 2}, {TIFFTAG_EXTRASAMPLES, alpha}},
                                          {{10, 51}}))
                  .texels == Texels{{grey, grey, grey, 51}});
    }

    const auto reds = [&](const std::string& bytes) {
        std::vector<int> found;
        for (const Texel& texel : image_of(bytes).texels) found.push_back(texel[0]);
        return found;
    };
    const auto turned = [&](int orientation) {
        return reds(tiff<std::uint8_t>(2, 3, {{TIFFTAG_ROWSPERSTRIP, 2}, {TIFFTAG_ORIENTATION, orientation}},
                                       {{1, 2, 3, 4}, {5, 6}}));
    };
    CHECK(turned(ORIENTATION_TOPLEFT) == std::vector{1, 2, 3, 4, 5, 6});
    CHECK(turned(ORIENTATION_BOTLEFT) == std::vector{5, 6, 3, 4, 1, 2});
    CHECK(turned(ORIENTATION_TOPRIGHT) == std::vector{2, 1, 4, 3, 6, 5});
    std::vector<std::uint8_t> second(256, 7);
    second[16] = 9;
    const std::vector<int> tiled =
        reds(tiff<std::uint8_t>(17, 2, {{TIFFTAG_TILEWIDTH, 16}, {TIFFTAG_TILELENGTH, 16}},
                                {std::vector<std::uint8_t>(256, 1), second}));
    CHECK(std::vector{tiled.at(15), tiled.at(16), tiled.at(17), tiled.at(33)} == std::vector{1, 7, 1, 9});
}

TEST_CASE_FIXTURE(ImageFiles, "a damaged or huge image is refused, with its cause") {
    const auto cause = [&](const std::string& bytes) { return message_of([&] { image_of(bytes); }); };
    const auto cut = [](const std::string& bytes) { return bytes.substr(0, bytes.size() - 3); };
    CHECK(cause(cut(deep_pgm({1, 2}))) == Contains("cannot be read: the file is truncated"));
    CHECK(cause(cut(exr("RGB", {1, 2, 3}))) == Contains("damaged or truncated OpenEXR file"));
    std::string tall = exr("Y", {1});
    tall[tall.find("dataWindow") + sizeof "dataWindow" + sizeof "box2i" + 4 + 15] = 0x20;
    CHECK(cause(tall) == Contains("is 1x536870913, and the limit is"));
    tall[tall.find("chlist") + sizeof "chlist" + 3] = 0x70;
    CHECK(cause(tall) == Contains("its header runs past its end"));
    CHECK(cause(exr("UV", {1, 2})) == Contains("expected an image with R, G and B"));
    CHECK(cause("#?RGBE\n\n-Y 2 +X 2\nabcd") == Contains("the file is truncated"));
    CHECK(cause("#?RGBE\n\n-Y 99999999999 +X 99999999999\n") == Contains("the limit is 32768 pixels a side"));
    CHECK(cause(fuzz_seed("deep.tif").substr(0, 12)) == Contains("TIFF file"));
    CHECK(cause(tiff<float>(4, 4, {}, {{1}})) == Contains("TIFF file"));
    CHECK(cause(tiff<float>(40000, 1, {}, {{1}})) == Contains("is 40000x1, and the limit is"));
    CHECK(cause(tiff<float>(30000, 30000, {}, {{1}})) == Contains("it is damaged"));
    CHECK(cause(tiff<float>(1, 1, {{TIFFTAG_TILEWIDTH, 2048}, {TIFFTAG_TILELENGTH, 2048}}, {{1}})) ==
          Contains("its tiles do not suit"));
    CHECK(message_of([&] { load_texture_image(folder / "none.<UDIM>.png"); }) == Contains("none.<UDIM>.png"));
}

TEST_CASE_FIXTURE(ImageFiles, "a name with <UDIM> or <UVTILE> stands for its tiles, in every format") {
    put("textures/T.1001.map", tga({{1, 2, 3, 255}}));
    put("textures/t.1002.map", deep_pgm({1, 2}));
    put("textures/t.1013.map", exr("Y", {5}));
    put("textures/t.1014.map", tga({{1, 2, 3, 255}}));
    put("textures/t.1000.map", tga({{9, 9, 9, 9}}));
    const std::vector numbers{1001, 1002, 1013, 1014};

    const Model& model = with_maps("map_Kd t.<UDIM>.map\nmap_Pr t.<UDIM>.map\nmap_Ke t.1001.map");
    CHECK(warnings() == "");
    REQUIRE(model.images.size() == 2);
    CHECK(udims_of(model.images[0]) == numbers);
    CHECK(model.images[0].grids()[1].width == 2);
    CHECK(model.images[0].grids()[2].at(0)[0] == 5);
    CHECK(model.images[0].grids()[3].words[0] == Texel{1, 2, 3, 255});
    CHECK(model.images[1].texels == Texels{{1, 2, 3, 255}});
    CHECK(std::ranges::count(source_files(loaded.scene), folder / "textures/t.1013.map") == 1);

    put("a.scn",
        "camera 0 0 5 0 0 0\nsphere 1 0 0 0 texture_filter cubic colour_texture textures/t.<udim>.map");
    const auto surface = load_scene(folder / "a.scn", {}).scene.spheres.at(0).surface;
    CHECK(udims_of(surface->images.at(0)) == numbers);
    CHECK(surface->materials[0].colour_texture.filter == TextureFilter::Cubic);
    CHECK(doctest::String(surface_options(*surface, {}).c_str()) ==
          Contains("t.<udim>.map\"  texture_filter cubic"));
    CHECK(refusal_of("a.scn", "camera 0 0 5 0 0 0\nsphere 1 0 0 0 texture_filter best") ==
          Contains("bilinear, nearest or cubic"));

    put("a.bin", bytes_of<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
    CHECK(udims_of(load("a.gltf",
                        R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "t.%3CUDIM%3E.map"}]})")
                       .images.at(0)) == numbers);

    put("s_u10_v1.tga", tga({{1, 1, 1, 1}}));
    put("s_u2_v3.tga", tga({{2, 2, 2, 2}}));
    put("s_u1_v1.tga", "damaged");
    CHECK(udims_of(with_maps("map_Kd s_<UVTILE>.tga").images.at(0)) == std::vector{1010, 1022});
    CHECK(warnings() == Contains("s_u1_v1.tga is left out"));
    CHECK(with_maps("map_Kd none.<UDIM>.tga").images.empty());
    CHECK(warnings() == Contains("the file is missing"));
}

TEST_CASE_FIXTURE(ImageFiles, "recoding and shrinking keep each tile's depth") {
    put("t.1001.map", deep_pgm({0, 2, 65535, 0}));
    put("t.1002.map", exr("Y", {0.5F, 8, -1, -2}));
    const Model& veil = with_maps("map_d t.<UDIM>.map");
    const std::vector<TexelGrid> opacity = veil.images.at(veil.materials[0].opacity_texture.image).grids();
    CHECK(opacity.at(0).at(1)[3] == 2.0F / 65535);
    CHECK(opacity.at(1).at(0)[3] == 0.5F);
    CHECK(opacity.at(1).at(1)[3] == 1);

    with_maps("map_Kd t.<UDIM>.map");
    limit_textures(loaded.scene, 2);
    const std::vector<TexelGrid> small = loaded.scene.models[0].model->images.at(0).grids();
    CHECK(small.at(0).at(0)[0] == 1.0F / 65535);
    CHECK(small.at(0).light_at(1).r == Approx(0.5).epsilon(1e-4));
    CHECK(small.at(1).at(0)[0] == 4.25F);
    CHECK(small.at(1).at(1)[0] == -1.5F);
}

TEST_CASE_FIXTURE(
    ImageFiles, "only deep textures ask for their kernel, and a float emission sets the scale of the sums") {
    put("a.tga", tga({{1, 2, 3, 255}}));
    with_maps("map_Ke a.tga");
    CHECK(!pack_scene(loaded.scene).features.deep_textures);
    for (const int exponent : {-40, 40}) {
        const float peak = std::ldexp(1.0F, exponent);
        put("a.exr", exr("Y", {peak, -peak}));
        with_maps("map_Ke a.exr");
        loaded.scene.environment = {};
        const PackedScene packed = pack_scene(loaded.scene);
        CHECK(packed.features.deep_textures);
        CHECK(packed.exponent == (exponent < 0 ? exponent : exponent - 26));
        const float mean = records<kernel::Material>(packed.tables->materials)[0].emission.w;
        CHECK(std::ldexp(mean, packed.exponent) == peak / 2);
    }
}

}  // namespace
}  // namespace equilux::test
