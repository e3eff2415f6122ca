#include "engine/diagnostics/check_scenes.hpp"

#include <filesystem>
#include <random>
#include <sstream>
#include <system_error>

#include "engine/base/files.hpp"
#include "engine/io/load.hpp"
#include "engine/scene/motion.hpp"

namespace equilux {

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

}  // namespace

std::map<std::string, Scene> check_scenes() {
    const Unpacked files;
    std::istringstream list{std::string(embedded::check_files)};
    for (std::string path, hex; list >> path >> hex;) files.add(path, hex);
    return {{"everything", with_motion_and_lens(files.scene("everything.scn"))},
            {"spheres", files.scene("spheres.scn")}};
}

}  // namespace equilux
