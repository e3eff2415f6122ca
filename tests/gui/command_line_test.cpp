#include "app/gui/command_line.hpp"

#include <doctest/doctest.h>

#include "app/gui/document.hpp"
#include "engine/base/files.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {

TEST_CASE("a copied command gives the shell each name as it is, and the terminal nothing to obey") {
    const std::string name = "it's \"$(echo a)\" `echo b` * %s {0} \\ ; é\xff \x1b[201~\x03\n\t\x7f!";
    RenderSettings options;
    options.scene = '/' + name;
    options.scene_options.camera = name;
    const std::string line = gui::render_command_line(options);
    CHECK(line.find_first_of("\x1b\x03\n\t\x7f") == std::string::npos);
    const Outcome shell = run({{"bash", "-c", R"(equilux() { printf '<%s>' "$@"; }; )" + line}});
    CHECK(shell.out == "<render></" + name + "><--size><1024x768><--camera><" + name + ">");
}

TEST_CASE("reading a scene again keeps the edits to its world's graph, unless that has changed too") {
    const TemporaryFolder folder;
    write_file(folder / "a.scn", "camera 0 0 5  0 0 0\nenvironment graph a.json\n");
    const auto read = [&](const std::string& strength) {
        write_file(folder / "a.json",
                   R"({"surface": "a", "nodes": {"a": {"type": "emission", "strength": )" + strength + "}}}");
        return gui::read_scene({.scene = folder / "a.scn"}).get();
    };
    gui::Document document(read("1"));
    document.shot.scene.environment.rotation = 30;
    document.refresh(read("1"));
    CHECK(document.shot.scene.environment.rotation == 30);
    document.refresh(read("2"));
    CHECK(document.shot.scene.environment == document.original().environment);
}

TEST_CASE("edited fog outlasts a reading of the scene, and no command alone describes it") {
    const TemporaryFolder folder;
    const auto read = [&](const std::string& density) {
        write_file(folder / "a.scn", "camera 0 0 5  0 0 0\nmedium " + density);
        return gui::read_scene({.scene = folder / "a.scn"}).get();
    };
    gui::Document document(read("1"));
    document.shot.scene.atmosphere.value().medium = 3;
    document.refresh(read("1"));
    CHECK(document.shot.scene.atmosphere.value().medium == 3);
    RenderSettings options;
    CHECK(!gui::describe_scene(document.shot.scene, document.original(), options));
    document.refresh(read("2"));
    CHECK(document.shot.scene.atmosphere.value().medium == 2);
}

TEST_CASE("a copied command overrules the look in the scene's file") {
    CHECK(gui::render_command_line({}, {-2, false, Tonemap::Agx, true}) ==
          "equilux render --size 1024x768 --exposure 0 --tonemap standard --denoise=false");
}

TEST_CASE("a copied command keeps an option that overrules a Blender file with the usual value") {
    RenderSettings options{.scene = "/shot.blend"};
    CHECK(gui::render_command_line(options) == "equilux render /shot.blend --size 1024x768");
    options.given = {"seed"};
    CHECK(gui::render_command_line(options) == "equilux render /shot.blend --size 1024x768 --seed 0");
}

TEST_CASE("a panorama that was named from the working folder is copied by its full path") {
    Scene scene;
    scene.environment = {{1, 1, 1}, std::make_shared<EnvironmentMap>(EnvironmentMap{"/skies/noon.hdr"})};
    RenderSettings options;
    options.scene_options.environment = "noon.hdr";
    CHECK(gui::describe_scene(scene, scene, options));
    CHECK(options.scene_options.environment == "/skies/noon.hdr");
}

}  // namespace equilux::test
