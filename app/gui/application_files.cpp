// The part of Application that reads and writes files.

#include <algorithm>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "app/gui/application.hpp"
#include "app/gui/command_line.hpp"
#include "engine/base/background.hpp"
#include "engine/base/files.hpp"
#include "engine/base/text.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/outputs/written_frames.hpp"
#include "engine/scene/playback.hpp"

namespace equilux::gui {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t recent_scene_limit = 8;

void add_recent(std::vector<std::string>& recent, const fs::path& path) {
    if (path.empty()) return;
    const std::string name = fs::absolute(path).lexically_normal().string();
    std::erase(recent, name);
    recent.insert(recent.begin(), name);
    recent.resize(std::min(recent.size(), recent_scene_limit));
}

}  // namespace

void Application::open(const fs::path& path) {
    if (!document) return;
    const std::string ending = ending_of(path);
    if (ending == ".hdr" || ending == ".exr") return open_environment(path);
    reading_ = read_scene({.scene = path, .size = options.size});
    reloading_ = false;
}

void Application::open_environment(const fs::path& path) {
    reading_environment_ = in_background([path] {
        LoadedScene loaded;
        loaded.scene.environment = load_environment(path, loaded.warnings);
        return loaded;
    });
}

void Application::receive_environment() {
    attempt([&] {
        LoadedScene loaded = reading_environment_.get();
        pass_on(loaded.warnings);
        loaded.scene.environment.transparent = document->shot.scene.environment.transparent;
        set_environment(loaded.scene.environment);
    });
}

void Application::pass_on(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
        warn(warning);
        tell(warning);
    }
}

void Application::reload() {
    reading_ = read_scene(document->options());
    reloading_ = true;
}

void Application::receive_scene() {
    if (!document) return adopt(reading_.get(), false);
    attempt([&] {
        const auto arrival = std::make_shared<Arrival>(reading_.get());
        const auto take_it = [this, arrival, same = reloading_] { adopt(std::move(*arrival), same); };
        if (reloading_ && !document->objects_edited()) return take_it();
        unless_edits_are_lost(reloading_ ? "Save them before its file is read again?"
                                         : "Save them before opening another scene?",
                              take_it);
    });
}

void Application::adopt(Arrival arrival, bool same_scene) {
    std::erase_if(notices, [&](const Notice& notice) { return notice.error && document; });
    pass_on(arrival.loaded.warnings);
    fit_height(options, arrival.loaded);
    if (same_scene) {
        document->refresh(std::move(arrival));
        tell(fmt::format("Reloaded {}", document->name()));
    } else {
        document.emplace(std::move(arrival));
    }
    if (!same_scene || (selection && !holds_item(document->shot.scene, *selection))) select({});
    set_look(document->shot.look);
    const std::string& animation = options.sequence.animation;
    if (!same_scene ||
        (!animation.empty() && std::ranges::count(animation_names(document->shot.scene), animation) == 0) ||
        last_frame() == 0) {
        options.sequence = {};
        set_playing(false);
    }
    add_recent(settings.recent_scenes, document->path());
    restart(Change::Everything);
}

void Application::save_scene(const fs::path& path) {
    document->save(path);
    add_recent(settings.recent_scenes, path);
    tell(fmt::format("Saved {}", path.string()));
}

fs::path Application::copy_scene_into(const fs::path& folder) const {
    const std::string text = document->shot.text();
    const fs::path path = folder / fmt::format("{}-{:016x}.scn", stem(), std::hash<std::string>{}(text));
    fs::create_directories(folder);
    write_file(path, text);
    return path;
}

std::string Application::stem() const {
    return !document || document->path().empty() ? "cornell" : document->path().stem().string();
}

fs::path Application::next_image_name() const {
    for (int number = 1;; ++number) {
        const fs::path path = fmt::format("{}-{:03}.png", stem(), number);
        const auto is_it = [&](const auto& write) { return write.first == path; };
        std::error_code unreadable;
        if (!fs::exists(path, unreadable) && std::ranges::none_of(writing_, is_it)) return path;
    }
}

void Application::save_image(const fs::path& path) {
    require_image_format(path, options.size.width, options.size.height);
    const std::shared_ptr<const Film> film = devices ? devices->live.film() : nullptr;
    if (!film || film->spp() == 0) throw InputError("nothing was saved: some pixels have no sample yet");
    const RenderSettings how{.display = options.display, .denoise = options.denoise, .outputs = {path}};
    require_sources_kept(how, document->shot.scene);
    require_writable(path);
    const bool is_complete = devices->live.status().state == RenderState::Complete;
    const auto write = [=, scene = document->shot.scene, shot = options] {
        Image image = film->snapshot();
        const bool faultless = finish_image(
            how, image, {.on_message = [](MessageKind, const std::string& text) { warn(text); }});
        if (shot.sequence.any())
            image.stamp = is_complete && faultless ? stamp_of_only_frame(scene, shot) : unfinished_stamp;
        write_image(path, image, how.display);
    };
    writing_.emplace_back(path, in_background(write));
}

void Application::receive_images() {
    for (; !writing_.empty() && is_ready(writing_.front().second); writing_.pop_front()) {
        attempt([&] {
            writing_.front().second.get();
            tell(fmt::format("Saved {}", fs::absolute(writing_.front().first).string()));
        });
    }
}

std::string Application::command_line() {
    RenderSettings source = document->options();
    Look file_look = document->file_look();
    if (document->outdated() || !describe_scene(document->shot.scene, document->original(), source)) {
        source = {.scene = copy_scene_into(cache_folder() / "scenes"),
                  .scene_options = {.texture_limit = source.scene_options.texture_limit}};
        file_look = document->shot.look;
    }
    RenderSettings line = options;
    line.scene = source.scene;
    line.scene_options = source.scene_options;
    line.report.clear();
    if (!options.spp && !options.seconds && !options.noise && devices->status.spp > 0)
        line.spp = devices->status.spp;
    // Not the scene's bare name, which a model's texture often has.
    line.outputs = {fs::path(".") / (stem() + "-render.png")};
    devices->describe(line);
    return render_command_line(line, file_look);
}

}  // namespace equilux::gui
