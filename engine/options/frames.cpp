#include "engine/options/frames.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "engine/options/camera_list.hpp"
#include "engine/options/pass_kinds.hpp"
#include "engine/scene/playback.hpp"

namespace equilux {

namespace fs = std::filesystem;

namespace {

bool is_pattern(const fs::path& path) {
    return path.filename().string().find('#') != std::string::npos;
}

/// Far from the seeds that people choose, so that no frame repeats another seed's noise.
std::uint64_t seed_of_frame(std::uint64_t seed, int frame) {
    return seed + static_cast<std::uint64_t>(frame) * 0xd1b54a32d192ed03;
}

}  // namespace

bool numbers_its_outputs(const RenderSettings& settings) {
    return !settings.outputs.empty() && std::ranges::all_of(settings.outputs, is_pattern);
}

bool numbers_its_frames(const RenderSettings& settings) {
    return settings.sequence.any() && numbers_its_outputs(settings);
}

fs::path numbered(const fs::path& pattern, int frame) {
    if (!is_pattern(pattern)) return pattern;
    std::string name = pattern.filename().string();
    const std::size_t last = name.rfind('#'), first = name.find_last_not_of('#', last) + 1;
    const std::size_t digits = last + 1 - first;
    return fs::path(pattern).replace_filename(
        name.replace(first, digits, fmt::format("{:0{}}", frame, digits)));
}

int last_frame_of(const Scene& scene, const SequenceOptions& sequence) {
    // Keys are floats, so one that was set on a frame may lie a hair before it.
    const double frames = animation_duration(scene, sequence.animation) * sequence.fps * (1 + 1e-6);
    return static_cast<int>(std::clamp<double>(frames, 0, frame_limit));
}

bool camera_is_keyframed(const Scene& scene) {
    const double duration = animation_duration(scene);
    const auto has_moved = [&](double part) {
        return scene_at(scene, part * duration).camera != scene.camera;
    };
    const auto has_cameras = [](const PlacedModel& placed) { return !placed.model->cameras.empty(); };
    return duration > 0 && std::ranges::any_of(scene.models, has_cameras) &&
           std::ranges::any_of(std::array{0.0, 0.3, 0.7, 1.0}, has_moved);
}

Frames::Frames(Scene scene, RenderSettings settings)
    : scene_(std::move(scene)), settings_(std::move(settings)) {
    const SequenceOptions& sequence = settings_.sequence;
    choose_timeline();
    FrameRange all{0, last_frame_of(scene_, sequence)};
    if (timeline_) all = {timeline_->first, timeline_->last};
    if (sequence.turntable > 0) {
        if (scene_.models.empty()) throw InputError("--turntable turns a model, and this scene has none");
        all.last = sequence.turntable - 1;
    }
    if (!sequence.cameras.empty()) {
        views_ = read_camera_list(sequence.cameras, scene_, settings_.size, warnings_);
        all.last = static_cast<int>(views_.size() - 1);
    }
    range_ = sequence.frames.value_or(all);
    if (!views_.empty() && range_.last > all.last) {
        throw InputError(fmt::format("--frames: found {}, but the views of {} run from 0 to {}", range_.last,
                                     sequence.cameras.string(), all.last));
    }
    // Views for a data set must all show one pose.
    plays_ = views_.empty() || !sequence.animation.empty() || sequence.turntable > 0;
    if (views_.empty() && sequence.turntable == 0 && !timeline_ && animation_names(scene_).empty())
        warnings_.emplace_back("the scene has no animation, so its frames differ only in their noise");
    if (!plays_ && sequence.shutter > 0)
        warnings_.emplace_back("--shutter does nothing, since the views stand still");
    if (settings_.display.auto_exposure && range_.first != range_.last)
        warnings_.emplace_back("--exposure auto meters each frame by itself, which can flicker");
}

/// A timeline counts as its file's animation 0. Views and turntables show the current frame unless it is
/// named.
void Frames::choose_timeline() {
    SequenceOptions& sequence = settings_.sequence;
    std::optional<Timeline> timeline = std::exchange(settings_.timeline, {});
    if (!timeline || (sequence.animation != "0" && (sequence.turntable > 0 || !sequence.cameras.empty())))
        return;
    timeline_ = std::move(timeline);
    if (sequence.animation == "0") sequence.animation.clear();
    if (sequence.fps != SequenceOptions{}.fps)
        warnings_.emplace_back("--fps does nothing, since the frames are Blender's");
    if (sequence.shutter > 0) warnings_.emplace_back("--shutter does not blur what Blender moves");
}

Scene Frames::scene_of(int frame) const {
    const SequenceOptions& sequence = settings_.sequence;
    if (timeline_ && (!last_read_ || last_read_->first != frame))
        last_read_.emplace(frame, timeline_->scene_at(scene_, frame, warnings_));
    Scene scene = timeline_ ? last_read_->second : scene_;
    if (!views_.empty()) scene.camera = views_.at(frame);
    if (!views_.empty() || sequence.turntable > 0) scene.motion = nullptr;  // a .blend's own
    if (!plays_) return scene;
    return scene_at(scene, frame / sequence.fps,
                    {.animation = sequence.animation,
                     .turns_per_second = sequence.turntable > 0 ? sequence.fps / sequence.turntable : 0,
                     .shutter = sequence.shutter / sequence.fps});
}

RenderSettings Frames::settings_of(int frame) const {
    RenderSettings settings = settings_;
    settings.sequence = {};
    const bool is_last_view = frame + 1 == std::ssize(views_);
    if (has_flow(settings) && !settings.next_scene && !is_last_view)
        settings.next_scene = std::make_shared<const Scene>(scene_of(frame + 1));
    if (has_backflow(settings) && !settings.previous_scene && frame > 0)
        settings.previous_scene = std::make_shared<const Scene>(scene_of(frame - 1));
    settings.seed = seed_of_frame(settings.seed, frame);
    for (fs::path& output : settings.outputs) output = numbered(output, frame);
    if (settings.checkpoint.empty()) {
        settings.resume = false;
    } else if (numbers_its_frames(settings_) && !is_pattern(settings.checkpoint)) {
        settings.checkpoint += fmt::format(".{}", frame);
    } else {
        settings.checkpoint = numbered(settings.checkpoint, frame);
    }
    return settings;
}

}  // namespace equilux
