// Motion blur of what deforms, against twins that move whole.

#include "engine/diagnostics/device_check.hpp"
#include "engine/io/load.hpp"
#include "engine/io/timeline.hpp"
#include "engine/scene/playback.hpp"
#include "tests/media/scenes.hpp"

namespace equilux::test {
namespace {

Transform swing_at(double time) {
    return Placement{.rotation{0, 0, 50 * time}, .position{time - 0.5, 0, 0}}.transform();
}

Scene moved_whole(Scene scene) {
    Motion motion;
    const Transform place = scene.models[0].placement.transform();
    for (std::size_t step = 0; step < motion.steps; ++step)
        motion.paths[{0, 0}].push_back(
            place * swing_at((static_cast<double>(step) + 0.5) / static_cast<double>(motion.steps)));
    scene.motion = std::make_shared<Motion>(motion);
    return scene;
}

Scene moved_by_keys(Scene scene) {
    const auto model = std::make_shared<Model>(*scene.models[0].model);
    Mesh& mesh = model->meshes.edit(0);
    for (int key = 0; key <= 6; ++key) {
        MeshKey& moved = mesh.keys.emplace_back();
        for (const Float3 point : mesh.positions)
            moved.positions.push_back(to_float3(swing_at(key / 6.0).point(to_vec3(point))));
        for (const Float3 normal : mesh.normals)
            moved.normals.push_back(to_float3(swing_at(key / 6.0).direction(to_vec3(normal))));
    }
    scene.models[0].model = model;
    return scene;
}

Image colours_of(const Scene& scene) {
    Image image = render_check(native_cpu(), scene, false).image, colours{image.width, image.height};
    for (std::size_t index = 0; index < image.values.size(); ++index) {
        if (index % image.channels < 3) colours.values.push_back(image.values[index]);
    }
    return colours;
}

TEST_CASE_FIXTURE(Studio, "a file's own motion outlasts any edit but a move") {
    write_file(*this / "a.scn", whole_view + "mesh box.obj\n");
    const Scene loaded = moved_whole(load_scene(*this / "a.scn").scene);
    Scene edited = loaded;
    const auto model = std::make_shared<Model>(*loaded.models[0].model);
    edited.models[0].model = model;
    edited.models[0].material = MeshMaterial{};
    drop_stale_motion(edited, loaded);
    REQUIRE(edited.motion);
    CHECK((edited.motion->paths == loaded.motion->paths));
    edited.models[0].placement.position.x = 1;
    drop_stale_motion(edited, loaded);
    CHECK_FALSE(edited.motion);
}

TEST_CASE_FIXTURE(Studio, "a shape that deforms is blurred and lit as one that moves whole") {
    write_file(*this / "bent.obj", "v -1 -0.5 0\nv 0 0.3 0\nv 1 -0.5 0\nl 1 2 3\n");
    for (const char* shape : {"mesh ball.obj scale 0.5 colour 0.8 0.3 0.2", "mesh box.obj scale 0.4",
                              "curves bent.obj radius 0.15", "points bent.obj radius 0.2",
                              "mesh box.obj scale 0.4 opacity 0 medium 8 medium_absorption 0.2 0.2 0.2",
                              "mesh ball.obj scale 0.5 subsurface 1 subsurface_radius 2 2 2"}) {
        CAPTURE(std::string(shape));
        write_file(
            *this / "a.scn",
            joined({whole_view, "environment colour 0.1 0.1 0.1\nlamp sun intensity 3 direction 1 -1 -1\n",
                    shape, "\n"}));
        const Scene still = load_scene(*this / "a.scn").scene;
        const Image whole = colours_of(moved_whole(still));
        CHECK(worst_block(colours_of(moved_by_keys(still)), whole, 8) < 0.03);
        CHECK(worst_block(colours_of(still), whole, 8) > 0.1);
    }
}

std::vector<Vec3> world_points(const Model& model, const Instance& instance,
                               const std::vector<Float3>& positions) {
    REQUIRE(positions.size() == model.meshes[instance.mesh].positions.size());
    std::vector<Vec3> points(positions.size());
    std::ranges::transform(positions, points.begin(),
                           [&](Float3 point) { return instance.transform.point(to_vec3(point)); });
    return points;
}

TEST_CASE("the keys of a skin are its poses as the shutter opens and closes") {
    const Scene rest = load_scene(source_folder() / "tests/io/exported/rig.glb").scene;
    const double time = animation_duration(rest, "") / 2;
    const Scene blurred = scene_at(rest, time, {.shutter = time});
    const Model& model = *blurred.models[0].model;
    int deforming = 0;
    for (std::size_t index = 0; index < model.instances.size(); ++index) {
        const Instance& instance = model.instances[index];
        const std::vector<MeshKey>& keys = model.meshes[instance.mesh].keys;
        if (keys.empty() || model.nodes[instance.node].skin < 0) continue;
        ++deforming;
        for (const auto& [key, when] : {std::pair(keys.front(), time / 2), {keys.back(), 1.5 * time}}) {
            const Scene sharp = scene_at(rest, when, {});
            const Model& posed = *sharp.models[0].model;
            const Instance& twin = posed.instances[index];
            CHECK(std::ranges::equal(world_points(model, instance, key.positions),
                                     world_points(posed, twin, posed.meshes[twin.mesh].positions),
                                     [](Vec3 a, Vec3 b) { return length(a - b) < 1e-5; }));
        }
    }
    CHECK(deforming > 0);
}

}  // namespace
}  // namespace equilux::test
