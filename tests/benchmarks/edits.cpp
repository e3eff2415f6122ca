// bench_edits SCENE: how long each kind of edit takes until every device has the new tables.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <list>

#include <fmt/core.h>

#include "engine/backends/opencl/device_context.hpp"
#include "engine/io/load.hpp"
#include "engine/scene/scene_store.hpp"
#include "tests/kernels/builds.hpp"

namespace equilux {
namespace {

class EditBench {
public:
    explicit EditBench(Scene scene) : loaded_(std::move(scene)) {
        for (const test::Build& build : test::native_builds())
            devices_.emplace_back(build.device, build.device.handle);
    }

    /// Each edit is made to the scene as it was loaded, and then repeated, as when something is dragged.
    void measure(const std::string& name, const std::function<void(Scene&)>& edit) {
        Scene scene = loaded_;
        PackedScene packed = pack_scene(scene);
        upload(packed);
        std::vector<double> times, cpu_times;
        constexpr int repeats = 6;
        for (int i = 0; i < repeats; ++i) {
            const auto start = std::chrono::steady_clock::now();
            const std::clock_t cpu_start = std::clock();
            edit(scene);
            packed = pack_scene(scene, {.before_edit = &packed, .interactive = true});
            upload(packed);
            cpu_times.push_back(1e3 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
            times.push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
        std::sort(times.begin() + 1, times.end());
        std::sort(cpu_times.begin() + 1, cpu_times.end());
        fmt::print("{:<44} first {:6.1f} ms ({:6.1f} of CPU time), median of the rest {:6.1f} ms ({:6.1f})\n",
                   name, times[0], cpu_times[0], times[repeats / 2], cpu_times[repeats / 2]);
    }

private:
    void upload(const PackedScene& packed) {
        for (DeviceContext& device : devices_) device.load_tables(*packed.tables);
    }

    Scene loaded_;
    std::list<DeviceContext> devices_;
};

std::function<void(Scene&)> in_store(const std::function<void(SceneStore&)>& edit) {
    return [edit](Scene& scene) {
        SceneStore store(scene.models);
        edit(store);
        scene.models = store.models();
    };
}

void run(const char* path) {
    const Scene scene = load_scene(path).scene;
    EditBench bench(scene);
    const Vec3 step = Vec3{1, 0, 1} * (length(scene.camera.target - scene.camera.eye) / 200);
    bench.measure("move the camera", [&](Scene& edited) { edited.camera.eye = edited.camera.eye + step; });
    bench.measure("change a colour", in_store([](SceneStore& store) {
                      MeshMaterial material = store.material({});
                      material.colour.r *= 0.9F;
                      store.set_material({}, material);
                  }));
    const Model& model = *scene.models.at(0).model;
    constexpr int most_nodes = 8;
    for (int index = 0, moved = 0; index < std::ssize(model.nodes) && moved < most_nodes; ++index) {
        const Node& node = model.nodes[index];
        if (node.mesh < 0 && node.light < 0) continue;
        ++moved;
        const std::vector<Triangle> none,
            &triangles = node.mesh < 0 ? none : model.meshes[node.mesh].triangles;
        const bool lamp = node.light >= 0 || std::ranges::any_of(triangles, [&](const Triangle& triangle) {
                              return !model.materials[triangle.material].emission.is_black();
                          });
        bench.measure(fmt::format("move node {}, {} of {} triangles", index, lamp ? "a lamp" : "an object",
                                  triangles.size()),
                      in_store([&](SceneStore& store) {
                          const Item item{Item::Kind::Node, 0, static_cast<std::size_t>(index)};
                          store.set_transform(item, Transform{.origin = step} * store.transform(item));
                      }));
    }
}

}  // namespace
}  // namespace equilux

int main(int count, char** arguments) try {
    if (count != 2) throw std::invalid_argument("usage: bench_edits SCENE");
    equilux::run(arguments[1]);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
