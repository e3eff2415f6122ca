#include <bit>
#include <cmath>
#include <map>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStringAttribute.h>
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "engine/film/cryptomatte.hpp"
#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

/// Its rows run from the top.
struct Exr {
    Imf::Header header;
    std::map<std::string, std::vector<float>> channels;

    explicit Exr(const std::filesystem::path& path) {
        Imf::InputFile file(path.c_str());
        header = file.header();
        const Imath::Box2i window = header.dataWindow();
        Imf::FrameBuffer frame;
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
            std::vector<float>& values = channels[channel.name()];
            values.resize(static_cast<std::size_t>(window.max.x + 1) * (window.max.y + 1));
            frame.insert(channel.name(), Imf::Slice::Make(Imf::FLOAT, values.data(), window));
        }
        file.setFrameBuffer(frame);
        file.readPixels(0, window.max.y);
    }

    float at(const std::string& channel, int x, int y) const {
        return channels.at(channel).at(y * (header.dataWindow().max.x + 1) + x);
    }

    double mean(const std::string& channel) const {
        double sum = 0;
        for (const float value : channels.at(channel)) sum += value;
        return sum / static_cast<double>(channels.at(channel).size());
    }

    /// As a compositor would pull a matte, through the manifest.
    double matte(const std::string& key, const std::string& name, int x, int y) const {
        const auto text = [&](const std::string& field) {
            return header.typedAttribute<Imf::StringAttribute>("cryptomatte/" + key + "/" + field).value();
        };
        const auto id =
            std::stoul(nlohmann::json::parse(text("manifest")).at(name).get<std::string>(), nullptr, 16);
        double share = 0;
        for (const std::string layer : {"00.", "01.", "02."}) {
            for (const std::string pair : {"RG", "BA"}) {
                if (std::bit_cast<std::uint32_t>(at(text("name") + layer + pair[0], x, y)) == id)
                    share += at(text("name") + layer + pair[1], x, y);
            }
        }
        return share;
    }
};

const std::string object_key = "3ae39a5", material_key = "be359d6";

/// Two tilted cards, in the plane z = 1000 - y / 2, and a ball. The picture is 2 high at a distance of 1.
void write_cards(const Workspace& here) {
    write_file(here / "card.mtl", "newmtl \"red\" paint\nKd 0.8 0.2 0.1\nKs 0 0 0\n");
    write_file(here / "card.obj",
               "mtllib card.mtl\nusemtl \"red\" paint\nv 0 -2 1\nv 2 -2 1\nv 2 2 -1\nv 0 2 -1\nf 1 2 3 4\n");
    write_file(here / "cards.scn",
               "camera 0 0 1004  0 0 0\nfov 90\n"
               "environment colour 1 1 1\nmesh card.obj translate 0.05 0 1000\n"
               "mesh card.obj translate -1.95 0 1000 colour 0.5 0.5 0.5 specular 0\n"
               "sphere 0.4  -3 3 1000  0 0 0  1 1 1  0\n");
}

Exr render_cards(const Workspace& here, Words words, const std::string& spp = "4") {
    words.insert(words.end(),
                 {"cards.scn", "--size", "40x40", "--spp", spp, "--devices", "native", "-o", "a.exr"});
    const Outcome outcome = here.render(words);
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    return Exr(here / "a.exr");
}

TEST_CASE("Cryptomatte ids are those of the specification") {
    CHECK(cryptomatte_id("bunny") == 0x13851a76);
    CHECK(cryptomatte_id("default") == 0x42c9679f);
}

TEST_CASE("depth, position, normal, albedo, masks and sample counts have their analytic values") {
    const Workspace here;
    write_cards(here);
    const Exr exr = render_cards(here, {"--passes", "all"});
    for (const auto& [x, y] : {std::pair{24, 24}, {14, 15}}) {
        const double right = (x + 0.5) / 20 - 1, up = 1 - (y + 0.5) / 20, depth = 4 / (1 - up / 2);
        CHECK(exr.at("depth.Z", x, y) == doctest::Approx(depth));
        CHECK(exr.at("position.X", x, y) == doctest::Approx(right * depth));
        CHECK(exr.at("position.Y", x, y) == doctest::Approx(up * depth));
        CHECK(exr.at("position.Z", x, y) == doctest::Approx(1004 - depth).epsilon(1e-7));
        CHECK(exr.at("normal.Y", x, y) == doctest::Approx(1 / std::sqrt(5)));
        CHECK(exr.at("albedo.R", x, y) == doctest::Approx(x > 20 ? 0.8 : 0.5));
    }
    CHECK(exr.at("depth.Z", 39, 0) == 0);
    CHECK(exr.mean("samples.Y") == 4);

    CHECK(exr.matte(object_key, "card", 24, 24) == 1);
    CHECK(exr.matte(object_key, "card.001", 14, 15) == 1);
    CHECK(exr.matte(object_key, "sphere 0", 5, 5) == 1);
    CHECK(exr.matte(object_key, "card", 39, 0) == 0);
    CHECK(exr.matte(material_key, "\"red\" paint", 24, 24) == 1);
    CHECK(exr.matte(material_key, "\"red\" paint", 14, 15) == 0);
    // The cards meet a quarter of the way across this pixel.
    CHECK(std::abs(exr.matte(object_key, "card.001", 20, 20) - 0.25) < 0.04);
    CHECK(exr.matte(object_key, "card", 20, 20) + exr.matte(object_key, "card.001", 20, 20) == 1);
}

TEST_CASE("passes leave the picture as it is, and are the same for any split or region") {
    const Workspace here;
    write_cards(here);
    const Exr whole = render_cards(here, {"--passes", "all", "--cpu-split", "none"});
    const Exr split =
        render_cards(here, {"--passes", "all", "--cpu-split", "2", "--share", "cpu0.0=1,cpu0.1=1"});
    CHECK((whole.channels == split.channels));
    const Exr region = render_cards(here, {"--passes", "all", "--region", "17,12,9,11"});
    for (const auto& [name, values] : region.channels) CHECK(region.at(name, 3, 8) == whole.at(name, 20, 20));

    const Exr depth = render_cards(here, {"--passes", "Depth"});
    CHECK(depth.channels.size() == 4);
    CHECK((depth.channels.at("depth.Z") == whole.channels.at("depth.Z")));
    CHECK(depth.mean("R") == doctest::Approx(whole.mean("R")));
}

TEST_CASE("light is split by its number of bounces") {
    // Inside a closed box that emits 1 and reflects a half, each bounce adds half as much as the last.
    const Workspace here;
    write_file(here / "cards.scn", "camera 0 0 0  0 0 -1\nmaxdepth 40\nlighting physical\nmesh \"" +
                                       (source_folder() / "scenes/check/box.obj").string() +
                                       "\" colour 0.5 0.5 0.5 specular 0 emission 1e9 1e9 1e9\n");
    const Exr exr = render_cards(here, {"--passes", "emitted,direct,indirect"});
    CHECK(exr.mean("emitted.R") == doctest::Approx(1e9));
    CHECK(exr.mean("direct.R") == doctest::Approx(0.5e9).epsilon(0.02));
    CHECK(exr.mean("indirect.R") == doctest::Approx(0.5e9).epsilon(0.04));
}

TEST_CASE("mist, occlusion, holdouts and the lobes' light have their analytic values") {
    // The middle of the floor is 0.5 from the eye, and the ball hides (r / d)^2 of its sky.
    const Workspace here;
    const std::string floor =
        "camera 0 0.5 0  0 0 0\northographic 0.02\nnear 0\nenvironment colour 2 2 2\nsphere 1  0 2 0  colour "
        "0 0 0 specular 0\nmesh \"" +
        (source_folder() / "scenes/check/quad.obj").string() + "\" colour 0.5 0.5 0.5 specular 0";
    write_file(here / "cards.scn", floor);
    const Exr exr =
        render_cards(here, {"--devices", "native", "--passes", "mist,ao,lobes", "--mist", "0.1,0.8,2"});
    CHECK(exr.mean("mist.Y") == doctest::Approx(0.25).epsilon(1e-3));
    CHECK(exr.mean("ao.Y") == doctest::Approx(0.75).epsilon(0.005));
    CHECK(exr.mean("diffuse_colour.G") == doctest::Approx(0.5).epsilon(0.01));
    CHECK(exr.mean("diffuse_direct.G") == doctest::Approx(1.5).epsilon(0.02));
    CHECK(exr.mean("glossy_direct.G") + exr.mean("environment.G") + exr.mean("emission.G") < 1e-4);
    CHECK(
        render_cards(here, {"--devices", "native", "--passes", "ao", "--ao-distance", "0.9"}).mean("ao.Y") ==
        1);

    write_file(here / "cards.scn", floor + " holdout yes");
    const Exr hole = render_cards(here, {"--devices", "native"});
    CHECK(hole.mean("A") + hole.mean("G") == 0);
}

TEST_CASE("a catcher shows only how much of its light is taken away, in the colour or in the alpha") {
    // Seen from just above, the floor lies under a black ball, which hides (r / d)^2 cos of the sky from it.
    const Workspace here;
    const std::string card = "mesh \"" + (source_folder() / "scenes/check/quad.obj").string() + "\" ";
    write_file(here / "cards.scn",
               "camera 0 0.5 0  0 0 0\nfov 1\nenvironment colour 2 2 2\n" + card +
                   "colour 0.5 0.2 0.1 specular 0 shadow_catcher yes\nsphere 1  0 2 0  0 0 0  0 0 0  0\n");
    const auto render = [&](Words words) {
        words.insert(words.end(), {"--passes", "all"});
        return render_cards(here, words, "64");
    };
    const Exr opaque = render({}), clear = render({"--transparent"});
    CHECK(opaque.mean("B") == doctest::Approx(2 * 0.75).epsilon(0.01));
    CHECK(opaque.mean("indirect.B") < 1e-5);
    CHECK(!opaque.channels.contains("A"));
    CHECK(clear.mean("A") == doctest::Approx(0.25).epsilon(0.01));
    CHECK(clear.mean("R") < 1e-3);

    // With a sun overhead and no sky, the ground is exactly clear but for the model's shadow.
    write_file(here / "cards.scn", "camera 0 0.5 0  0 0 0\northographic 8\nlamp sun direction 0 -1 0\n" +
                                       card + "colour 0 0 0 specular 0 translate 0 1 0\n" + card +
                                       "colour 0 0 0 specular 0 translate 9 0 0\n");
    const Exr ground = render({"--ground", "--transparent"});
    CHECK(ground.at("A", 20, 20) == 1);
    CHECK(ground.at("A", 3, 3) == 0);
    CHECK(ground.matte(material_key, "ground", 3, 3) == 1);
}

TEST_CASE("an unknown pass, or a pass with no EXR to hold it, is refused") {
    const Workspace here;
    CHECK(has(here.render({"--passes", "depth,fog", "-o", "a.exr"}).err,
              "found 'fog', expected a pass: albedo"));
    CHECK(has(here.render({"--passes", "depth", "-o", "a.png"}).err, "add -o picture.exr"));
    CHECK(here.names().empty());
}

TEST_CASE("light that photons bring is indirect") {
    const Workspace here;
    std::filesystem::copy(source_folder() / "scenes/check/quad.obj", here.path());
    const std::string lit =
        "camera 0 0.5 0  0 0 0\northographic 2\nenvironment colour 0 0 0\nmaxdepth 2\n"
        "lamp point intensity 4 at 0 1.5 0\nmesh quad.obj scale 8 specular 0\n";
    const auto passes_of = [&](const std::string& lines) {
        write_file(here / "a.scn", lines);
        REQUIRE(here.render({"a.scn", "--devices", "native", "--spp", "32", "--passes", "direct,indirect",
                             "-o", "a.exr"})
                    .code == 0);
        return Exr(here / "a.exr");
    };
    const double direct = passes_of(lit).mean("R");
    const Exr mirrored = passes_of(
        lit + "mesh quad.obj scale 8 rotate 0 0 90 translate 1.5 0 0 colour 1 1 1 metallic 1 roughness 0");
    CHECK(mirrored.mean("direct.R") == doctest::Approx(direct).epsilon(0.002).scale(0));
    CHECK(mirrored.mean("indirect.R") > 0.15 * direct);
    CHECK(mirrored.mean("indirect.R") == doctest::Approx(mirrored.mean("R") - direct).epsilon(0.01).scale(0));
}

/// A floor under a lamp, a glowing ball, two copies of a glowing card, and a sky.
void write_lights(const Workspace& here) {
    write_file(here / "floor.obj", "v -3 0 -3\nv -3 0 3\nv 3 0 3\nv 3 0 -3\nf 1 2 3 4\n");
    write_file(here / "Card, left.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    write_file(here / "floor.json", R"({"surface": "paint", "aovs": {"Place": "point.position"},
        "nodes": {"paint": {"type": "diffuse"}, "point": {"type": "geometry"}}})");
    write_file(here / "lights.scn",
               "camera 0 4 5  0 0 0\nlighting physical\nenvironment colour 0.1 0.1 0.3\nmesh floor.obj graph "
               "floor.json\n"
               "mesh \"Card, left.obj\" translate -2 0 0 emission 4 0 0\nmesh \"Card, left.obj\" translate 1 "
               "0 0 emission 0 4 0\n"
               "lamp point intensity 3 3 3 at 0 2 1\nsphere 0.3  0 0.5 -1  0 0 9  0 0 0  0\n");
}

TEST_CASE("light groups add up to the picture, and each holds only its own lights") {
    const Workspace here;
    write_lights(here);
    const Outcome outcome =
        here.render({"lights.scn", "--size", "32x24", "--spp", "256", "--kernels", "general", "--passes",
                     "Groups", "--light-group", "Red=Card, left,Rest=lamp 0", "--light-group",
                     "Rest=environment,Rest=sphere 0, Green = Card, left.001", "-o", "a.exr"});
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    const Exr exr(here / "a.exr");
    for (const std::string colour : {"R", "G", "B"}) {
        const double sum = exr.mean("group_Red." + colour) + exr.mean("group_Green." + colour) +
                           exr.mean("group_Rest." + colour);
        CHECK(sum == doctest::Approx(exr.mean(colour)).epsilon(0.01).scale(0));
        CHECK((exr.mean("group_Red." + colour) > 0) == (colour == "R"));
        CHECK((exr.mean("group_Green." + colour) > 0) == (colour == "G"));
    }
}

TEST_CASE("an AOV holds a graph's value, of either sign, where that graph is seen") {
    const Workspace here;
    write_lights(here);
    const Outcome outcome = here.render({"lights.scn", "--size", "32x24", "--spp", "64", "--kernels",
                                         "general", "--passes", "aov_Place,position,index", "-o", "a.exr"});
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    const Exr exr(here / "a.exr");
    for (const int x : {8, 24}) {
        REQUIRE(exr.at("index.Y", x, 18) == 1);
        CHECK(exr.at("aov_Place.A", x, 18) == 1);
        CHECK(exr.at("aov_Place.R", x, 18) == doctest::Approx(exr.at("position.X", x, 18)).epsilon(0.01));
        CHECK(exr.at("aov_Place.B", x, 18) == doctest::Approx(exr.at("position.Z", x, 18)).epsilon(0.01));
    }
    CHECK(exr.at("aov_Place.R", 8, 18) < -0.5F);
    for (int pixel = 0; pixel < 32 * 24; ++pixel) {
        if (exr.channels.at("index.Y")[pixel] != 1) CHECK(exr.channels.at("aov_Place.A")[pixel] < 0.9F);
    }
}

TEST_CASE("a light, a group or an AOV that the scene lacks is refused, with those that it has") {
    const Workspace here;
    write_lights(here);
    for (const auto& [option, value, answer] :
         {std::tuple{"--light-group", "key=Lamp", "Card, left.001, lamp N, sphere N, environment"},
          {"--light-group", "key=lamp 1", "--light-group: found '1'"},
          {"--light-group", "Lamp", "NAME=LIGHT"},
          {"--passes", "group_key", "no light groups"},
          {"--passes", "aov_place", "the scene has aov_Place"}}) {
        const Outcome outcome = here.render({"lights.scn", option, value, "-o", "a.exr"});
        CHECK(outcome.code == 2);
        CHECK_MESSAGE(has(outcome.err, answer), outcome.err);
    }
}

}  // namespace
}  // namespace equilux::test
