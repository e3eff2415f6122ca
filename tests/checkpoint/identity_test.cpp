#include "engine/checkpoint/identity.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <set>

#include "engine/base/files.hpp"
#include "engine/graph/compiler.hpp"
#include "engine/io/load.hpp"
#include "engine/scene/shapes.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {

namespace {

const auto fixture = source_folder() / "tests/checkpoint/version1";

/// The names of the parts that the edit changes.
std::string parts_changed_by(const std::function<void(Scene&, Model&)>& edit) {
    Scene scene = load_scene(fixture / "scene.scn").scene;
    scene.environment.map = std::make_shared<EnvironmentMap>(EnvironmentMap{"", 1, 1, {{1, 1, 1}}});
    auto before = identify_picture(scene, 0).parts;
    const auto model = std::make_shared<Model>(*scene.models.at(0).model);
    scene.models[0].model = model;
    edit(scene, *model);
    std::string names;
    for (const auto& [name, digest] : identify_picture(scene, 0).parts) {
        if (before[name] != digest) names += name;
    }
    return names;
}

}  // namespace

TEST_CASE("each edit of a scene shows in the part that it belongs to, and in no other") {
#define CHANGED_BY(edit) \
    parts_changed_by([]([[maybe_unused]] Scene& scene, [[maybe_unused]] Model& model) { edit; })
    CHECK(CHANGED_BY(scene.camera.eye.x += 1e-12) == "camera");
    CHECK(CHANGED_BY(scene.camera.lens_radius = 1) == "camera");
    CHECK(CHANGED_BY(scene.medium.scattering = 1) == "medium");
    CHECK(CHANGED_BY(scene.spheres[1].radius = 2) == "spheres");
    CHECK(CHANGED_BY(scene.spheres[1].material.emission.g = 2) == "materials of spheres");
    CHECK(CHANGED_BY(scene.environment.rotation = 5) == "environment");
    CHECK(CHANGED_BY(scene.environment.map = builtin_sky().map) == "environment");
    CHECK(CHANGED_BY(scene.environment.transparent = true) == "background");
    CHECK(CHANGED_BY(scene.models[0].placement.rotation.y = 5) == "placement of models");
    CHECK(CHANGED_BY(model.instances.at(0).transform.origin.z = 5) == "placement of models");
    CHECK(CHANGED_BY(scene.models[0].material.emplace()) == "materials of models");
    CHECK(CHANGED_BY(model.materials.at(0).normal_texture.filter = TextureFilter::Nearest) ==
          "materials of models");
    CHECK(CHANGED_BY(model.materials.at(0).specular_texture.image = 0) == "materials of models");
    CHECK(CHANGED_BY(model.meshes.edit(0).positions[2][1] = 5) == "meshes");
    CHECK(CHANGED_BY(model.meshes.edit(0).uv_sets[0].at(1)[0] = 5) == "meshes");
    CHECK(CHANGED_BY(++model.images.edit(0).texels[1][2]) == "textures");
    CHECK(CHANGED_BY(model.images.edit(0).format = TexelFormat::Shorts) == "textures");
    CHECK(CHANGED_BY(model.materials.at(0).normal_texture.filter = TextureFilter::Cubic) ==
          "materials of models");
    CHECK(CHANGED_BY(model.lights.emplace_back()) == "lights of models");
    CHECK(CHANGED_BY(model.materials.at(0).subsurface = 1) == "material extensions");
    CHECK(CHANGED_BY(scene.atmosphere.emplace().medium = 1) == "atmosphere");
    CHECK(CHANGED_BY(scene.atmosphere.emplace().medium = 1; scene.max_medium_bounces = 0) ==
          "atmospherebounces in media");

    CHECK(CHANGED_BY(scene.atmosphere.emplace()).empty());
    CHECK(CHANGED_BY(scene.max_medium_bounces = 0).empty());
    CHECK(CHANGED_BY(model.path = "/elsewhere.obj").empty());
    CHECK(CHANGED_BY(model.cameras.emplace_back()).empty());
}

TEST_CASE("every member of curves, keys, grids, a graph's volume and the atmosphere is part of the picture") {
    Mesh mesh = point_mesh({{0, 0, 0}}, {1});
    VoxelGrid grid;
    MeshMaterial air{.medium = 1};
    const NodeType& type = node_type("diffuse");
    ShaderGraph graph{.nodes{2, {"", &type, std::vector<NodeInput>(type.inputs.size())}}};
    std::set<decltype(PictureIdentity::parts)> seen;
    const auto is_new = [&] {
        Model model{.materials{{.graph = std::make_shared<ShaderGraph>(graph)}}, .instances{{}}};
        mesh.grids = {std::make_shared<VoxelGrid>(grid)};
        model.meshes.push_back(mesh);
        return seen
            .insert(identify_picture({.models{{std::make_shared<Model>(model)}}, .atmosphere = air}, 0).parts)
            .second;
    };
    CHECK(is_new());
    CHECK(!is_new());
#define CHECK_SHOWS(edit) \
    edit;                 \
    CHECK_MESSAGE(is_new(), #edit)
    CHECK_SHOWS(mesh.shape = MeshShape::Curves);
    CHECK_SHOWS(mesh.radii[0] = 2);
    CHECK_SHOWS(mesh.keys.resize(2));
    CHECK_SHOWS(mesh.keys[1].positions.resize(1));
    CHECK_SHOWS(mesh.keys[1].normals.resize(1));
    CHECK_SHOWS(mesh.medium_scales = true);
    CHECK_SHOWS(grid.name = "heat");
    CHECK_SHOWS(grid.channels = 3);
    CHECK_SHOWS(grid.to_mesh.origin.x = 1);
    CHECK_SHOWS(grid.bricks.resize(1));
    CHECK_SHOWS(grid.values.resize(1));
    CHECK_SHOWS(graph.volume.node = 0);
    CHECK_SHOWS(graph.volume.node = 1);
    CHECK_SHOWS(air.medium = 2);
    CHECK_SHOWS(air.medium_scattering.g = 2);
    CHECK_SHOWS(air.medium_absorption.g = 2);
    CHECK_SHOWS(air.medium_emission.g = 2);
    CHECK_SHOWS(air.medium_anisotropy = 0.5F);
    CHECK_SHOWS(air.graph = std::make_shared<ShaderGraph>(graph));
}

TEST_CASE("a scene that is moved, or typed differently, is the same picture") {
    const TemporaryFolder folder;
    std::filesystem::copy(fixture, folder.path());
    std::filesystem::rename(folder / "card.obj", folder / "renamed.obj");
    write_file(folder / "retyped.scn",
               "\xEF\xBB\xBF"
               "camera -0 1.0 6e0 0 1 0\r\n\r\nenvironment colour .2 .3 .4  # dusk\r\nsize 2\r\n"
               "sphere 1 -2 1 0 0 0 0 0.8 0.3 0.2 0\r\nsphere\t0.50 1 3 2 9 8 7 0 0 0 0\r\n"
               "mesh renamed.obj translate 1 0 0 scale 2 2 2");
    CHECK(identify_picture(load_scene(folder / "retyped.scn").scene, 7) ==
          identify_picture(load_scene(fixture / "scene.scn").scene, 7));
}

}  // namespace equilux::test
