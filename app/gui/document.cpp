#include "app/gui/document.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/background.hpp"
#include "engine/base/files.hpp"
#include "engine/checkpoint/identity.hpp"
#include "engine/live/navigation.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/scene/ground.hpp"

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

/// Each reading makes a new map and a new graph. Maps are compared by name, and graphs by what they hold.
bool same_environment(Environment a, const Environment& b) {
    if (a.graph && b.graph)
        return identify_picture({.environment = a}, 0) == identify_picture({.environment = b}, 0);
    if (a.map && b.map && a.map->path == b.map->path) a.map = b.map;
    return a == b;
}

bool same_atmosphere(const Scene& a, const Scene& b) {
    return identify_picture({.atmosphere = a.atmosphere}, 0) ==
           identify_picture({.atmosphere = b.atmosphere}, 0);
}

bool in_range(Vec3 point) {
    return length(point) <= largest_magnitude;
}

Look look_of(const Arrival& arrival) {
    const RenderSettings& options = arrival.options;
    // A file's denoise line is kept even where there is no denoiser.
    return {options.display.exposure, options.display.auto_exposure, options.display.tonemap,
            options.denoise_given ? options.denoise : arrival.loaded.look.denoise};
}

}  // namespace

std::future<Arrival> read_scene(const RenderSettings& options) {
    return in_background([options] {
        // Taken first, so that a change made during the reading is noticed.
        const auto stamp = stamp_of(options.scene);
        Arrival arrival{options, load_scene_for(options)};
        arrival.loaded.scene.motion = nullptr;  // it would hold the camera and the objects where they were
        use_look(arrival.options, arrival.loaded);
        arrival.stamps = stamps_of(options.scene, arrival.loaded.scene);
        arrival.stamps.front() = stamp;
        arrival.scale = subject_distance(arrival.loaded.scene);
        return arrival;
    });
}

Document::Document(Arrival arrival)
    : shot{std::move(arrival.loaded.scene), look_of(arrival), std::move(arrival.loaded.edits)},
      options_(std::move(arrival.options)),
      original_(shot),
      file_look_(arrival.loaded.look),
      has_z_up_(std::move(arrival.loaded.has_z_up)),
      history_(shot),
      scale_(arrival.scale),
      reach_(scale_),
      stamps_(std::move(arrival.stamps)),
      latest_stamps_(stamps_) {}

std::string Document::name() const {
    return path().empty() ? "Cornell box" : path().filename().string();
}

bool Document::edited() const {
    if (!edited_) edited_ = shot != original_;
    return *edited_;
}

bool Document::objects_edited() const {
    const Scene& scene = shot.scene;
    return scene.spheres != original().spheres || scene.lamps != original().lamps ||
           scene.models != original().models;
}

void Document::refresh(Arrival arrival) {
    const Document old = std::exchange(*this, Document(std::move(arrival)));
    const auto keep = [&](auto member) {
        const bool unchanged = original().*member == old.original().*member;
        if (unchanged) shot.scene.*member = old.shot.scene.*member;
        return unchanged;
    };
    keep(&Scene::max_depth);
    keep(&Scene::lighting);
    if (keep(&Scene::camera)) reach_ = old.reach_;
    if (old.shot.scene.environment != old.original().environment &&
        same_environment(original().environment, old.original().environment)) {
        shot.scene.environment = old.shot.scene.environment;
    }
    if (old.shot.scene.atmosphere != old.original().atmosphere && same_atmosphere(original(), old.original()))
        shot.scene.atmosphere = old.shot.scene.atmosphere;
    if (const bool ground = old.shot.scene.ground.has_value(); ground != old.original().ground.has_value())
        shot.scene.ground = ground ? std::optional(ground_under(shot.scene)) : std::nullopt;
    if (original_.look == old.original_.look) shot.look = old.shot.look;
    history_ = UndoHistory(shot);
}

bool Document::file_changed() {
    const Stamps previous = std::exchange(latest_stamps_, stamps_of(path(), original()));
    if (latest_stamps_ != previous || latest_stamps_ == stamps_) return false;
    stamps_ = latest_stamps_;
    outdated_ = true;
    return true;
}

void Document::save(const fs::path& path) {
    write_file(path, shot.text(fs::absolute(path).parent_path()));
    options_ = {.scene = path,
                .scene_options = {.texture_limit = options_.scene_options.texture_limit},
                .size = options_.size};
    original_ = shot;
    file_look_ = shot.look;
    edited_ = outdated_ = false;
    stamps_ = latest_stamps_ = stamps_of(path, original());
}

void Document::touch() {
    edited_.reset();
    step_open_ = true;
}

void Document::end_step(double seconds) {
    if (std::exchange(step_open_, false)) history_.record(shot, seconds);
}

bool Document::can_take(Step step) const {
    return step == Step::Undo ? history_.can_undo() : history_.can_redo();
}

void Document::take(Step step, double seconds) {
    end_step(seconds);
    const Camera before = shot.scene.camera;
    shot = step == Step::Undo ? history_.undo() : history_.redo();
    edited_.reset();
    const Camera& camera = shot.scene.camera;
    if (camera.eye != before.eye || camera.target != before.target)
        reach_ = camera == original().camera ? scale_ : length(camera.target - camera.eye);
}

bool Document::set_camera(const Camera& camera) {
    Scene& scene = shot.scene;
    const Vec3 view = camera.target - camera.eye;
    const bool upright = camera.up == Camera{}.up || camera.up_is_across_view();
    const double shortest = std::max(1e-6 * scale_, smallest_magnitude);
    if (!in_range(camera.eye) || !in_range(camera.target) || length(view) < shortest || !upright)
        return false;
    if (camera.eye != scene.camera.eye || camera.target != scene.camera.target) reach_ = length(view);
    const bool has_moved = camera.eye != scene.camera.eye;
    scene.camera = camera;
    if (has_moved) scene.camera.clipping = {};
    return true;
}

void Document::use_camera(const Camera& camera) {
    shot.scene.camera = camera;
    reach_ = subject_distance(shot.scene);
}

}  // namespace equilux::gui
