#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/options/settings.hpp"
#include "engine/render/render.hpp"

namespace equilux {

/// How much of the scene differs from the last one shown, from the cheapest to pack to the dearest.
enum class Change {
    View,        ///< At most the camera, the depth and the lighting model.
    Contents,    ///< It was edited.
    Everything,  ///< It is another scene.
};

/// Takes an interactive render's pictures. It is called on that render's thread.
class PictureSink {
public:
    virtual ~PictureSink() = default;

    /// A small, finished film: of a new version, or a finer one of the same.
    virtual void show_preview(std::uint64_t version, std::shared_ptr<const Film> preview) = 0;
    /// That version's real film, which has just begun to grow.
    virtual void follow(const std::shared_ptr<const Film>& /*film*/) {}
};

/// A session's interactive mode, which follows a changing scene. Each change gets a whole preview, as coarse
/// as it must be to arrive in a moment, and the real picture begins once the changes stop. No call waits for
/// a device.
class InteractiveRender {
public:
    /// The stand-ins need no compiler, and give previews while the render's workers are compiling.
    InteractiveRender(Render& render, PictureSink& sink, std::vector<std::unique_ptr<Worker>> stand_ins);
    /// A thread may be left inside a driver, so the program must then leave by std::_Exit.
    ~InteractiveRender();

    /// Begins a new picture, and returns the version that its previews will have. If the settings name a
    /// frame of an animation, it shows the scene as it is then.
    std::uint64_t show(const Scene& scene, Change change, const RenderSettings& settings);
    void set_target(std::uint32_t spp);
    /// Changes are still previewed.
    void set_paused(bool paused);

    /// For steering and watching the devices. Starting, pausing and the target belong to this class.
    Render& render() { return render_; }
    /// A preview counts as a picture with no samples yet.
    RenderStatus status() const;
    /// Null until the latest version's real picture has begun.
    std::shared_ptr<const Film> film() const;
    /// Why the latest version cannot be rendered, if it cannot.
    std::string failure() const;

private:
    using Clock = std::chrono::steady_clock;
    using Lock = std::unique_lock<std::mutex>;

    void run();
    void take_up_change(Lock& lock);
    Job real_job(const RenderSettings& settings);
    std::optional<Job> draft_job(RenderSettings settings) const;
    bool preview(const Job& job, std::uint64_t version);
    void preview_meanwhile(Job job, std::uint64_t version);
    void refine_preview(const Job& job, std::uint64_t version);
    bool wait_for_preview(Clock::time_point patient_until);
    void show_preview(std::uint64_t version, std::shared_ptr<const Film> film);
    bool interrupted() const { return stopping_ || change_; }

    Render& render_;
    PictureSink& sink_;
    std::unique_ptr<Render> stand_ins_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    Scene next_scene_;  // only its view, when that is all that has changed
    std::optional<Change> change_;
    Clock::time_point changed_at_;
    RenderSettings settings_;
    std::uint64_t version_ = 0;
    std::uint32_t target_ = spp_limit;
    bool paused_ = false;
    bool previewing_ = true;
    bool stopping_ = false;
    std::string failure_;

    Scene scene_;  // these are the thread's own
    std::optional<PackedScene> packed_;
    std::optional<Job> last_job_;
    std::optional<std::pair<Features, bool>> compiled_;  // and whether it was exact
    std::size_t preview_samples_ = 0;                    // of the present version's finest
    std::thread thread_;
};

}  // namespace equilux
