#include "app/gui/file_jobs.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "app/gui/application.hpp"
#include "app/gui/command_line.hpp"
#include "app/gui/interface.hpp"
#include "engine/base/background.hpp"
#include "engine/base/files.hpp"
#include "engine/base/text.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "engine/options/file_defaults.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/outputs/written_frames.hpp"
#include "engine/scene/playback.hpp"

namespace equilux::gui {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t recent_scene_limit = 8;
constexpr double file_check_seconds = 0.2;

void add_recent(std::vector<std::string>& recent, const fs::path& path) {
    if (path.empty()) return;
    const std::string name = fs::absolute(path).lexically_normal().string();
    std::erase(recent, name);
    recent.insert(recent.begin(), name);
    recent.resize(std::min(recent.size(), recent_scene_limit));
}

}  // namespace

FileJobs::~FileJobs() {
    for (auto& write : writing_) app_.notices.attempt([&] { write.second.get(); });
}

void FileJobs::update() {
    if (is_ready(reading_) && app_.dialog == Dialog::None) receive_scene();
    if (is_ready(reading_environment_)) receive_environment();
    receive_images();
    const double now = seconds_since_launch();
    if (!app_.document || reading_.valid() || now <= checked_ + file_check_seconds) return;
    checked_ = now;
    if (app_.document->file_changed()) reload();
}

std::string FileJobs::hold_up() const {
    if (reading_.valid() && !is_ready(reading_)) return "Reading the scene…";
    return reading_environment_.valid() ? "Reading the panorama…" : "";
}

void FileJobs::open_first_scene() {
    if (!app_.document && !reading_.valid()) reading_ = read_scene(app_.options);
}

void FileJobs::open(const fs::path& path) {
    if (!app_.document) return;
    const std::string ending = ending_of(path);
    if (ending == ".hdr" || ending == ".exr") return open_environment(path);
    reading_ = read_scene({.scene = path, .size = app_.options.size});
    reloading_ = false;
}

void FileJobs::open_environment(const fs::path& path) {
    reading_environment_ = in_background([path] {
        LoadedScene loaded;
        loaded.scene.environment = load_environment(path, loaded.warnings);
        return loaded;
    });
}

void FileJobs::receive_environment() {
    app_.notices.attempt([&] {
        LoadedScene loaded = reading_environment_.get();
        app_.notices.pass_on(loaded.warnings);
        loaded.scene.environment.transparent = app_.document->shot.scene.environment.transparent;
        app_.editor.set_environment(loaded.scene.environment);
    });
}

void FileJobs::reload() {
    reading_ = read_scene(app_.document->options());
    reloading_ = true;
}

void FileJobs::receive_scene() {
    if (!app_.document) return adopt(reading_.get(), false);
    app_.notices.attempt([&] {
        const auto arrival = std::make_shared<Arrival>(reading_.get());
        const auto take_it = [this, arrival, same = reloading_] { adopt(std::move(*arrival), same); };
        if (reloading_ && !app_.document->objects_edited()) return take_it();
        app_.unless_edits_are_lost(reloading_ ? "Save them before its file is read again?"
                                              : "Save them before opening another scene?",
                                   take_it);
    });
}

void FileJobs::adopt(Arrival arrival, bool same_scene) {
    std::erase_if(app_.notices.shown, [&](const Notice& notice) { return notice.error && app_.document; });
    app_.notices.pass_on(arrival.loaded.warnings);
    take_defaults(arrival.loaded);
    fit_height(app_.options, arrival.loaded);
    if (same_scene) {
        app_.document->refresh(std::move(arrival));
        app_.notices.tell(fmt::format("Reloaded {}", app_.document->name()));
    } else {
        app_.document.emplace(std::move(arrival));
    }
    if (!same_scene || (app_.selection.item && !holds_item(app_.document->shot.scene, *app_.selection.item)))
        app_.selection.select({});
    app_.editor.set_look(app_.document->shot.look);
    const std::string& animation = app_.options.sequence.animation;
    if (!same_scene ||
        (!animation.empty() &&
         std::ranges::count(animation_names(app_.document->shot.scene), animation) == 0) ||
        app_.player.last_frame() == 0) {
        app_.options.sequence = {};
        app_.player.set_playing(false);
    }
    add_recent(app_.settings.recent_scenes, app_.document->path());
    app_.restart(Change::Everything);
}

/// One file's size and samples are not left behind for the next.
void FileJobs::take_defaults(const LoadedScene& loaded) {
    if (loaded.defaults == defaults_) return;
    const auto defaulted = [](RenderSettings& all) {
        return std::tie(all.size, all.size_given, all.spp, all.seconds, all.noise, all.seed, all.exact,
                        all.bvh);
    };
    if (defaults_.empty()) before_defaults_ = app_.options;
    defaults_ = loaded.defaults;
    RenderSettings taken = before_defaults_;
    defaulted(app_.options) = defaulted(taken);
    app_.notices.attempt([&] {
        use_defaults(taken, loaded);
        if (taken.size_given) require_showable(taken.size);
        defaulted(app_.options) = defaulted(taken);
    });
}

void FileJobs::save_scene(const fs::path& path) {
    app_.document->save(path);
    add_recent(app_.settings.recent_scenes, path);
    app_.notices.tell(fmt::format("Saved {}", path.string()));
}

fs::path FileJobs::copy_scene_into(const fs::path& folder) const {
    const std::string text = app_.document->shot.text();
    const fs::path path = folder / fmt::format("{}-{:016x}.scn", stem(), std::hash<std::string>{}(text));
    fs::create_directories(folder);
    write_file(path, text);
    return path;
}

std::string FileJobs::stem() const {
    return !app_.document || app_.document->path().empty() ? "cornell"
                                                           : app_.document->path().stem().string();
}

fs::path FileJobs::next_image_name() const {
    for (int number = 1;; ++number) {
        const fs::path path = fmt::format("{}-{:03}.png", stem(), number);
        const auto is_it = [&](const auto& write) { return write.first == path; };
        std::error_code unreadable;
        if (!fs::exists(path, unreadable) && std::ranges::none_of(writing_, is_it)) return path;
    }
}

void FileJobs::save_image(const fs::path& path) {
    require_image_format(path, app_.options.size.width, app_.options.size.height);
    const std::shared_ptr<const Film> film = app_.devices ? app_.devices->live.film() : nullptr;
    if (!film || film->spp() == 0) throw InputError("nothing was saved: some pixels have no sample yet");
    const RenderSettings how{.display = app_.options.display,
                             .denoise = app_.options.denoise,
                             .devices = app_.options.devices,
                             .outputs = {path}};
    require_sources_kept(how, app_.document->shot.scene);
    require_writable(path);
    const bool is_complete = app_.devices->live.status().state == RenderState::Complete;
    const auto write = [=, scene = app_.document->shot.scene, shot = app_.options] {
        Image image = film->snapshot();
        const bool faultless = finish_image(
            how, image, {.on_message = [](MessageKind, const std::string& text) { warn(text); }});
        if (shot.sequence.any())
            image.stamp = is_complete && faultless ? stamp_of_only_frame(scene, shot) : unfinished_stamp;
        write_image(path, image, how.display);
    };
    writing_.emplace_back(path, in_background(write));
}

void FileJobs::receive_images() {
    for (; !writing_.empty() && is_ready(writing_.front().second); writing_.pop_front()) {
        app_.notices.attempt([&] {
            writing_.front().second.get();
            app_.notices.tell(fmt::format("Saved {}", fs::absolute(writing_.front().first).string()));
        });
    }
}

std::string FileJobs::command_line() {
    RenderSettings source = app_.document->options();
    Look file_look = app_.document->file_look();
    if (app_.document->outdated() ||
        !describe_scene(app_.document->shot.scene, app_.document->original(), source)) {
        source = {.scene = copy_scene_into(cache_folder() / "scenes"),
                  .scene_options = {.texture_limit = source.scene_options.texture_limit}};
        file_look = app_.document->shot.look;
    }
    RenderSettings line = app_.options;
    line.scene = source.scene;
    line.scene_options = source.scene_options;
    line.report.clear();
    if (!app_.options.spp && !app_.options.seconds && !app_.options.noise && app_.devices->status.spp > 0)
        line.spp = app_.devices->status.spp;
    // Not the scene's bare name, which a model's texture often has.
    line.outputs = {fs::path(".") / (stem() + "-render.png")};
    app_.devices->describe(line);
    return render_command_line(line, file_look);
}

}  // namespace equilux::gui
