#include "app/gui/document.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/background.hpp"
#include "engine/base/files.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "engine/live/navigation.hpp"
#include "engine/session/scene_options.hpp"

namespace equilux::gui {

namespace {

namespace fs = std::filesystem;

Stamps::value_type stamp_of(const fs::path& file) {
    std::error_code missing;
    return {fs::last_write_time(file, missing), fs::file_size(file, missing)};
}

Stamps stamps_of(const fs::path& path, const Scene& scene) {
    Stamps stamps{stamp_of(path)};
    for (const fs::path& file : source_files(scene)) stamps.push_back(stamp_of(file));
    return stamps;
}

/// Each reading makes a new map, so they are compared by name.
bool same_environment(Environment a, const Environment& b) {
    if (a.map && b.map && a.map->path == b.map->path) a.map = b.map;
    return a == b;
}

bool in_range(Vec3 point) {
    return length(point) <= largest_magnitude;
}

}  // namespace

std::future<Arrival> read_scene(const RenderSettings& options) {
    return in_background([options] {
        // Taken first, so that a change made during the reading is noticed.
        const auto stamp = stamp_of(options.scene);
        Arrival arrival{options, load_scene_for(options)};
        arrival.stamps = stamps_of(options.scene, arrival.loaded.scene);
        arrival.stamps.front() = stamp;
        arrival.scale = subject_distance(arrival.loaded.scene);
        return arrival;
    });
}

Document::Document(Arrival arrival)
    : scene(std::move(arrival.loaded.scene)),
      options_(std::move(arrival.options)),
      original_(scene),
      scale_(arrival.scale),
      reach_(scale_),
      stamps_(std::move(arrival.stamps)),
      latest_stamps_(stamps_) {}

std::string Document::name() const {
    return path().empty() ? "Cornell box" : path().filename().string();
}

void Document::refresh(Arrival arrival) {
    const Document old = std::exchange(*this, Document(std::move(arrival)));
    if (original_.max_depth == old.original_.max_depth) scene.max_depth = old.scene.max_depth;
    if (original_.lighting == old.original_.lighting) scene.lighting = old.scene.lighting;
    if (same_environment(original_.environment, old.original_.environment) &&
        old.scene.environment != old.original_.environment) {
        scene.environment = old.scene.environment;
    }
    if (original_.camera == old.original_.camera) {
        scene.camera = old.scene.camera;
        reach_ = old.reach_;
    }
}

bool Document::file_changed() {
    const Stamps previous = std::exchange(latest_stamps_, stamps_of(path(), original_));
    if (latest_stamps_ != previous || latest_stamps_ == stamps_) return false;
    stamps_ = latest_stamps_;
    outdated_ = true;
    return true;
}

void Document::save(const fs::path& path) {
    write_file(path, to_scn(scene, fs::absolute(path).parent_path()));
    options_ = {.scene = path, .size = options_.size};
    original_ = scene;
    edited_ = outdated_ = false;
    stamps_ = latest_stamps_ = stamps_of(path, original_);
}

void Document::set_sphere(std::size_t index, const Sphere& sphere) {
    if (in_range(sphere.centre)) scene.spheres.at(index) = sphere;
    edited_ = scene.spheres != original_.spheres;
}

Camera Document::steerable_camera() const {
    return aimed_at(scene.camera, reach_);
}

bool Document::set_camera(const Camera& camera) {
    const Vec3 view = camera.target - camera.eye;
    const bool upright = camera.up == Camera{}.up || camera.up_is_across_view();
    const double shortest = std::max(1e-6 * scale_, smallest_magnitude);
    if (!in_range(camera.eye) || !in_range(camera.target) || length(view) < shortest || !upright)
        return false;
    if (camera.eye != scene.camera.eye || camera.target != scene.camera.target) reach_ = length(view);
    scene.camera = camera;
    return true;
}

void Document::use_camera(const Camera& camera) {
    scene.camera = camera;
    reach_ = subject_distance(scene);
}

}  // namespace equilux::gui
