#include "engine/diagnostics/device_check.hpp"
#include "engine/options/pass_kinds.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>
#include <sstream>
#include <system_error>

#include <fmt/format.h>

#include "engine/base/files.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/io/load.hpp"
#include "engine/scene/motion.hpp"
#include "engine/session/job.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

RenderSettings settings_for(const Scene& scene, bool exact) {
    RenderSettings settings{.size = {64, 64}, .spp = 40, .exact = exact, .layers = true};
    // Such a lamp needs many of the film's channels, so the rest are checked with it.
    if (std::ranges::any_of(scene.lamps, [](const SceneLamp& lamp) { return lamp.rules.subtracts; }))
        settings.passes = parse_passes("lobes");
    return settings;
}

std::string features_of(const Scene& scene) {
    const Features features = checked_job(scene).scene.features, plain;
    std::vector<const char*> names;
#define NAME_IF_USED(member, ...) \
    if (features.member != plain.member) names.push_back(#member);
    KERNEL_FEATURES(NAME_IF_USED, NAME_IF_USED)
    return fmt::format("{}", fmt::join(names, " "));
}

/// Empty if there is none.
std::string fault_in(const Picture& picture, const Picture& expected, bool exact) {
    const WorkerStatus& worker = picture.report.status.workers.front();
    if (picture.report.status.state != RenderState::Complete) return worker.reason;
    const auto &found = picture.image.values, &known = expected.image.values;
    const std::size_t differing = std::transform_reduce(found.begin(), found.end(), known.begin(),
                                                        std::size_t{}, std::plus{}, std::not_equal_to{});
    if (exact) return differing == 0 ? "" : fmt::format("{} of {} values differ", differing, known.size());
    if (differing == 0) return "its fast kernels are in doubt, so it renders with the exact ones";
    // Some paths go another way, and a few of those are very bright.
    const auto total = [](const auto& values) {
        return std::accumulate(values.begin(), values.end(), 0.0,
                               [](double sum, float value) { return sum + std::min(value, 1.0F); });
    };
    const double ratio = total(found) / total(known);
    return std::abs(ratio - 1) < 0.01 ? "" : fmt::format("its picture is {:.3f} times the host's", ratio);
}

}  // namespace

Picture render_check(Device device, const Scene& scene, bool exact, KernelChoice kernels) {
    device.kernels = kernels;
    if (kernels == KernelChoice::Specialised) device.stand_in.reset();
    if (kernels == KernelChoice::General && device.info.type == DeviceType::Cpu) device = native_cpu();
    Session session([&](const DeviceChoice&, const Warn&) { return make_workers({device}); });
    return session.render(scene, settings_for(scene, exact));
}

Job checked_job(const Scene& scene) {
    const RenderSettings settings = settings_for(scene, true);
    return job_for(pack_for(scene, settings, nullptr), settings);
}

bool check_devices(const std::vector<Device>& devices, const std::function<void(const std::string&)>& print) {
    print(fmt::format("Equilux {} on {}", EQUILUX_VERSION, os::system_name()));
    const std::map<std::string, Scene> scenes = check_scenes();
    std::map<std::string, Picture> expected;
    for (const auto& [name, scene] : scenes) {
        print(fmt::format("'{}' uses: {}", name, features_of(scene)));
        expected[name] = render_check(native_cpu(), scene, true);
        if (expected[name].report.status.state != RenderState::Complete)
            throw std::runtime_error("the host cannot work out the answers: " +
                                     expected[name].report.status.workers.front().reason);
    }

    int checks = 0, failures = 0;
    for (const Device& device : devices) {
        print(fmt::format("{:<8}{} ({})", device.info.id, device.info.name, device.platform));
        print(fmt::format("{:<8}driver: {}; compute units: {}; lanes: {}; address: {}", "", device.driver,
                          device.info.compute_units, device.lanes,
                          device.hardware_address.empty() ? "none" : device.hardware_address));
        if (!device.exclusion.empty()) {
            print(fmt::format("{:<8}not checked: {}", "", device.exclusion));
            continue;
        }
        for (const auto& [name, scene] : scenes) {
            const auto report = [&, &label = name](const char* kind, const Picture& picture,
                                                   const std::string& fault) {
                ++checks;
                failures += fault.empty() ? 0 : 1;
                print(fmt::format("{:<8}{:<12}{:<8}{:5.1f} s  {}", "", label, kind,
                                  picture.report.total_seconds, fault.empty() ? "ok" : "FAILED: " + fault));
            };
            const Picture fast = render_check(device, scene, false),
                          exact = render_check(device, scene, true);
            report("fast", fast, fault_in(fast, expected[name], false));
            report("exact", exact, fault_in(exact, expected[name], true));
            if (device.native || !fast.complete()) continue;
            const Picture general = render_check(device, scene, false, KernelChoice::General);
            report("general", general, fault_in(general, fast, true));
        }
    }
    print(fmt::format("{} of {} checks passed", checks - failures, checks));
    return checks > 0 && failures == 0;
}

namespace embedded {
extern const std::string_view check_files;
}  // namespace embedded

namespace {

namespace fs = std::filesystem;

/// Scenes name their models and images by path, so the files must really be somewhere.
class Unpacked {
public:
    Unpacked() {
        std::random_device random;
        do {
            folder_ = fs::temp_directory_path() / ("equilux-check-" + std::to_string(random()));
        } while (!fs::create_directory(folder_));
    }
    Unpacked(const Unpacked&) = delete;
    Unpacked& operator=(const Unpacked&) = delete;
    ~Unpacked() {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }

    void add(const fs::path& path, const std::string& hex) const {
        std::string bytes;
        for (std::size_t at = 0; at < hex.size(); at += 2)
            bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
        write_file(folder_ / path, bytes);
    }

    Scene scene(const char* name) const { return load_scene(folder_ / name).scene; }

private:
    fs::path folder_;
};

/// No file can hold the motion of one frame, or a distorting lens.
Scene with_motion_and_lens(Scene scene) {
    scene.camera.distortion = {{0.1, 0.02, 0.01, -0.01}};
    scene.camera.clipping.far_plane = 100;
    Motion motion{.steps = 2, .cameras{scene.camera, scene.camera}};
    motion.cameras[1].eye.x += 0.1;
    const Transform place = scene.models.back().placement.transform();
    motion.paths[{scene.models.size() - 1, 0}] = {place, Transform{.origin{0, 0.2, 0}} * place};
    scene.motion = std::make_shared<Motion>(motion);
    return scene;
}

/// Only Blender's lamps have shapes and rules.
Scene with_blender_lamps(Scene scene) {
    std::vector<SceneLamp>& lamps = scene.lamps;
    lamps.at(0).shape.spread = 1;
    lamps.at(0).rules = {.camera_visible = true, .links{.light = 1, .shadow = 1}};
    lamps.at(1).shape = {.stretch_y = 2, .spread = 0.2F};
    lamps.at(1).rules = {.casts_shadow = false, .subtracts = true};
    lamps.at(2).shape = {.has_soft_falloff = true, .has_smooth_edge = true, .stretch_x = 0.5F};
    lamps.at(2).rules = {.diffuse_visible = false, .most_bounces = 1};
    lamps.at(3).shape.is_hollow = true;
    if (std::optional<MeshMaterial>& material = scene.models.at(2).material)
        material->links = {.unlit_by = 1, .unshadowed_for = 1};
    return scene;
}

/// The last model gets a grid, and curves and the other media sway.
Scene with_grid_and_keys(Scene scene) {
    VoxelGrid grid{"density", 1, Placement{.scale{0.2, 0.2, 0.2}}.transform(), {{{0, 0, 0}}, {{-1, -1, 0}}}};
    for (std::size_t voxel = 0; voxel < VoxelGrid::brick_voxels; ++voxel)
        grid.values.push_back(static_cast<float>(voxel % 7));
    for (PlacedModel& placed : scene.models) {
        const auto model = std::make_shared<Model>(*placed.model);
        Mesh& mesh = model->meshes.edit(0);
        if (&placed == &scene.models.back()) {
            mesh.grids = {std::make_shared<VoxelGrid>(grid)};
        } else if (mesh.shape == MeshShape::Curves || (placed.material && placed.material->has_medium())) {
            mesh.keys.assign(3, {mesh.positions, mesh.normals});
            for (Float3& point : mesh.keys[1].positions) point[0] += 0.2F * point[1];
        }
        placed.model = model;
    }
    return scene;
}

}  // namespace

std::map<std::string, Scene> check_scenes() {
    const Unpacked files;
    std::istringstream list{std::string(embedded::check_files)};
    for (std::string path, hex; list >> path >> hex;) files.add(path, hex);
    return {{"everything", with_motion_and_lens(files.scene("everything.scn"))},
            {"graphs", with_grid_and_keys(files.scene("graphs.scn"))},
            {"rules", with_blender_lamps(files.scene("rules.scn"))},
            {"spheres", files.scene("spheres.scn")}};
}

}  // namespace equilux
