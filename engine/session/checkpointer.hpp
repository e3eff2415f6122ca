#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <optional>

#include "engine/base/files.hpp"
#include "engine/checkpoint/checkpoint.hpp"
#include "engine/options/settings.hpp"
#include "engine/outputs/listener.hpp"

namespace equilux {

/// Carries out --checkpoint, --checkpoint-every and --resume. Without --checkpoint it does nothing.
/// A save that fails is only a warning: the render is still worth finishing.
class Checkpointer {
public:
    /// Fills the empty film if there is a checkpoint to resume. Throws InputError if there is one that may
    /// not be overwritten, cannot be used, or is in use by another render.
    Checkpointer(const RenderSettings& settings, const Scene& scene, std::shared_ptr<Film> film);

    /// Tells where the render resumes, if it does.
    void announce(const Listener& listener) const;
    /// To be called often. When it is time, another thread saves and refreshes the pictures.
    void update(const RenderStatus& status, const Listener& listener);
    /// Saves for the last time, once the render has stopped.
    void finish(const RenderStatus& status, const Listener& listener);

    std::uint64_t resumed_samples() const { return resumed_samples_; }
    /// The depth that the resumed picture was begun with.
    int max_depth() const { return static_cast<int>(identity_.max_depth); }

private:
    void resume(const Scene& scene);
    void keep_copy(const CheckpointHeader& saved);
    /// Each returns its warning, or nothing.
    std::string save(const RenderStatus& status);
    std::string refresh_pictures() const;

    RenderSettings settings_;
    std::shared_ptr<Film> film_;
    std::optional<FileLock> lock_;
    PictureIdentity identity_;
    std::string caution_;  // what the release that began the checkpoint did otherwise
    std::uint64_t resumed_samples_ = 0;
    std::uint64_t saved_samples_ = 0;  // of this run's, at least
    std::chrono::steady_clock::time_point last_start_ = std::chrono::steady_clock::now();
    std::string last_warning_;
    std::future<std::string> saving_;  // last, so that its thread ends before the other members do
};

// Recognising a checkpoint of a scene that is now read differently.

/// For a scene that may have been edited since its files were read.
SceneSources sources_of(const Scene& scene);
/// For one that is just what the settings' file and options give.
SceneSources sources_of(const Scene& scene, const RenderSettings& settings);

/// Whether a change in a reader could explain that a part of the scene differs from the checkpoint's.
bool may_be_read_differently(const std::string& part, const CheckpointHeader& saved, const Scene& scene,
                             const PictureIdentity& present, SceneSources sources);

}  // namespace equilux
