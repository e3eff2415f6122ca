// The lines for volumes, media, curves and points.

#include "engine/graph/edits.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "engine/scene/ground.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

struct MediaFiles : ModelFiles {
    MediaFiles() {
        put("puff.vdb", exported("puff.vdb"));
        put("haze.json", R"({"volume": "haze", "nodes": {"haze": {"type": "principled_volume"}}})");
        put("paint.json", R"({"surface": "paint", "nodes": {"paint": {"type": "diffuse"}}})");
        put("hair.obj",
            "v 0 0 0\nv 0 1 0\nv 0 2 0\nv 3 0 0\nv 3 1 0\nv 9 9 9\nf 1 2 4\nl 1 2\nl 2 3\nl -3/1 -2/2\np 5 "
            "4\n");
    }

    /// Reads the text, and then what is saved of it, which it returns.
    std::string load_saved(const std::string& text) {
        load("a.scn", text);
        const std::string saved = to_scn(loaded.scene, folder.path(), {}, loaded.edits);
        load("a.scn", saved);
        return saved;
    }

    const Model& model(std::size_t index) const { return *loaded.scene.models.at(index).model; }
};

Float3 constant_in(const MeshMaterial& material, const std::string& node, const std::string& input) {
    const GraphInput place = find_constant(*material.graph, node, input);
    return constant_of(material.graph->nodes[place.node], place.input);
}

TEST_CASE_FIXTURE(MediaFiles,
                  "limits on paths, the sensor and the camera's optics are saved as they are read") {
    load_saved(
        "camera 0 0 0 0 0 1\nclamp 3 4\nfilterglossy 0.5\nBounces diffuse 1 glossy 2\nbounces transparent 0\n"
        "nocaustics refractive\nfilter Gaussian 2\nfilmexposure 0.25\naperture 5 30 2\npixelaspect 1.5\n"
        "panorama polynomial 20 10 middle 1 2 square fov 190 terms 0 2 0.1 0 0 stereo 0.03 2 60 75\nmesh "
        "hair.obj\n");
    const Scene& scene = loaded.scene;
    CHECK((scene.limits == PathLimits{1, 2, depth_limit, 0, true, false, 0.5, 4}));
    CHECK((scene.sensor == Sensor{PixelFilter::Gaussian, 2, 0.25}));
    CHECK((scene.camera.aperture == Aperture{5, 30, 2}));
    CHECK(scene.camera.pixel_aspect == 1.5);
    CHECK((scene.camera.panorama ==
           Panorama{PanoramaKind::Polynomial, {20, 10}, {1, 2}, true, 190, {0, 2, 0.1}, {0.03, 2, 60, 75}}));
}

TEST_CASE_FIXTURE(MediaFiles, "a .vdb by itself is a box of medium, framed under the sky") {
    const Model& puff = load("smoke", exported("puff.vdb"));
    CHECK(close_to(model_bounds(puff).high, {2, 2, 1}));
    CHECK(puff.materials[0].has_medium());
    CHECK(!puff.materials[0].graph->surface);
    CHECK(loaded.scene.environment == builtin_sky());
    CHECK(source_files(loaded.scene) == std::vector{folder / "smoke"});
    CHECK(warnings() == "");

    CHECK(load("kinds.vdb", exported("kinds.vdb")).meshes[0].grids.back()->name == "density");
    CHECK(warnings() == "no grid is called density, so 'float' serves as that\n");
}

TEST_CASE_FIXTURE(MediaFiles, "a volume line sets its own graph's constants, which are saved") {
    const std::string saved =
        load_saved(R"(volume puff.vdb density 4 scale 2 Color 1 0.5 0 emission_colour 0.25
            material volume  set volume anisotropy 0.5  casts_shadow no
        volume puff.vdb translate 5 0 0
        volume puff.vdb graph haze.json set haze density 3
        mesh puff.vdb medium 2 opacity 0)");
    CHECK(saved.find("volume \"puff.vdb\"  scale 2\n") != std::string::npos);
    const MeshMaterial& first = model(0).materials[0];
    CHECK(constant_in(first, "volume", "density")[0] == 4);
    CHECK(constant_in(first, "volume", "colour") == Float3{1, 0.5F, 0});
    CHECK(constant_in(first, "volume", "emission_colour") == Float3{0.25F, 0.25F, 0.25F});
    CHECK(constant_in(first, "volume", "anisotropy")[0] == 0.5F);
    CHECK(!first.casts_shadow);
    CHECK(constant_in(model(1).materials[0], "volume", "density")[0] == 1);
    CHECK(&model(1).meshes[0] == &model(0).meshes[0]);
    CHECK(constant_in(model(2).materials[0], "haze", "density")[0] == 3);
    CHECK(loaded.scene.models.at(3).material.value().medium == 2);
}

TEST_CASE_FIXTURE(MediaFiles, "the atmosphere and the media of materials are read and saved") {
    load_saved(
        "volume puff.vdb\nmedium 0.25 anisotropy -0.5 absorption 1 2 3\n"
        "sphere 1 0 0 0 subsurface 1 subsurface_radius 1 2 3 medium 4 medium_emission 5 6 7");
    CHECK(loaded.scene.atmosphere ==
          MeshMaterial{.medium = 0.25F, .medium_absorption{1, 2, 3}, .medium_anisotropy = -0.5F});
    CHECK(loaded.scene.spheres.at(0).surface->materials[0] ==
          MeshMaterial{.subsurface = 1, .subsurface_radius{1, 2, 3}, .medium = 4, .medium_emission{5, 6, 7}});
    load_saved("volume puff.vdb\nmedium graph haze.json set haze density 2\nmediumdepth 0");
    CHECK(loaded.scene.max_medium_bounces == 0);
    CHECK(constant_in(loaded.scene.atmosphere.value(), "haze", "density")[0] == 2);
    CHECK(std::ranges::count(source_files(loaded.scene), folder / "haze.json") == 1);
}

TEST_CASE_FIXTURE(MediaFiles, "one OBJ file gives curves, points or faces, as its line asks") {
    load_saved(
        "curves hair.obj radius 0.5 0.25 roughness 1\npoints hair.obj radius 2\nmesh hair.obj\nground");
    const Mesh &curves = model(0).meshes[0], &points = model(1).meshes[0];
    CHECK(curves.shape == MeshShape::Curves);
    CHECK(curves.triangles == std::vector<Triangle>{{{0, 1, 0}}, {{1, 2, 1}}, {{3, 4, 3}}});
    CHECK(curves.radii == std::vector{0.5F, 0.375F, 0.25F, 0.5F, 0.25F});
    CHECK(close_to(model_bounds(model(0)).high, {3.5, 2.25, 0.5}));
    CHECK(points.shape == MeshShape::Points);
    CHECK(points.positions == std::vector<Float3>{{3, 1, 0}, {3, 0, 0}});
    CHECK(loaded.scene.ground.value().centre.y == doctest::Approx(-2).epsilon(0.001));
    CHECK(model(2).meshes[0].triangles.size() == 1);
    CHECK(warnings() == "points, lines and free-form surfaces are left out\n");
}

TEST_CASE_FIXTURE(MediaFiles, "a point cloud keeps its colours, and its detail at map coordinates") {
    put("scan.obj", "v 5e8 0 0 1 0 0\nv 500000000.25 0 0 0 1 0\n");
    put("scan.ply",
        "ply\nformat ascii 1.0\nelement vertex 2\nproperty double x\nproperty double y\nproperty double z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n5e8 0 0 255 0 "
        "0\n500000000.25 0 0 0 255 0\n");
    for (const std::string name : {"scan.obj", "scan.ply"}) {
        const Model& cloud = load("a.scn", "points " + name + " radius 1");
        CHECK(model_bounds(cloud).high.x == 500000001.25);
        CHECK(cloud.meshes[0].colours == std::vector<Float4>{{1, 0, 0, 1}, {0, 1, 0, 1}});
    }
}

TEST_CASE_FIXTURE(MediaFiles, "mistakes in those lines are named") {
    put("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    put("cut.obj", "v 0 0 0\nl 1\n");
    put("far.obj", "v 0 0 0\nl 1 2\n");
    for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
             {"volume hair.obj", "1:8: found 'hair.obj', expected an OpenVDB file"},
             {"volume puff.vdb roughness 1",
              "found 'roughness', expected scale, rotate, translate, colour, "},
             {"volume puff.vdb density -1", "found '-1', expected the density"},
             {"volume puff.vdb anisotropy 2", "a number from -1 to 1"},
             {"volume puff.vdb density 2 graph haze.json", "expected it before them"},
             {"volume puff.vdb graph haze.json density 2", "the volume has a graph of its own"},
             {"volume puff.vdb graph paint.json", "the graph has no \"volume\""},
             {"medium", "found the end of the line, expected the medium's density, graph or file"},
             {"medium file puff.vdb", "expected a .blend file"},
             {"medium 1 roughness 1", "expected scattering, absorption, emission or anisotropy"},
             {"medium graph paint.json", "the graph has no \"volume\""},
             {"medium 1\nmedium 2", "a second 'medium' line"},
             {"curves hair.obj", "expected radius R"},
             {"points hair.obj radius 0", "found '0', expected the radius"},
             {"curves puff.vdb radius 1", "expected an OBJ file for curves"},
             {"curves flat.obj radius 1", "found no curves"},
             {"curves cut.obj radius 1", "cut.obj:2:4: found the end of the line, expected two points"},
             {"curves far.obj radius 1", "expected an index into the 1 vertices"}})
        CHECK(refusal_of("a.scn", text) == doctest::Contains(cause));
}

}  // namespace
}  // namespace equilux::test
