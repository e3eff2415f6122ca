#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/backends/devices.hpp"
#include "engine/options/frames.hpp"
#include "engine/options/settings.hpp"
#include "engine/outputs/listener.hpp"
#include "engine/outputs/passes.hpp"
#include "engine/outputs/results.hpp"
#include "engine/render/render.hpp"
#include "engine/session/checkpointer.hpp"
#include "engine/session/footprint.hpp"
#include "engine/session/interactive_render.hpp"
#include "engine/session/named_passes.hpp"

namespace equilux {

/// Finds the workers for a session: at least one, or it throws.
using WorkerSource = std::function<std::vector<std::unique_ptr<Worker>>(const DeviceChoice&, const Warn&)>;

/// The built-in CPU device, less a core for the compiler.
std::vector<std::unique_ptr<Worker>> built_in_stand_in(const DeviceChoice& choice, const Warn& warn);

/// What a render gave.
struct Picture {
    Image image;  ///< Denoised if that was asked for. It has no values if nothing was rendered.
    Report report;
    bool faultless = true;  ///< False if denoising or writing failed, as the listener was told.

    bool complete() const { return report.status.state == RenderState::Complete; }
};

/// The one entry to the engine. It keeps its devices, their compiled kernels and the packed scene from one
/// picture to the next, so that a later picture costs only what has changed. One thread at a time may use it.
class Session {
public:
    /// The devices are found when they are first needed, and again if the settings come to name others.
    explicit Session(WorkerSource find_workers = local_workers, const RenderOptions& options = {});

    /// Renders one picture, resuming and saving its checkpoint, finishes it and writes the settings' outputs.
    /// The settings' SceneOptions are not applied: see scene_options.hpp. For several frames, see
    /// sequence.hpp. Throws InputError, before any sample is taken, for settings that cannot be carried out.
    Picture render(Scene scene, const RenderSettings& settings, const Listener& listener = {});

    /// Enters the interactive mode, with leases short enough to follow a drag. It lasts, with its first sink,
    /// until the settings name other devices or the session renders in another way.
    InteractiveRender& interact(const RenderSettings& settings, PictureSink& sink,
                                const WorkerSource& find_stand_ins = built_in_stand_in);

    /// For a listener's on_progress: the picture so far, without denoising or passes.
    Picture partial_picture() const;

    /// Writes the settings' report and trace. Returns false, having told the listener, if it cannot.
    bool write_reports(const Report& report, const RenderSettings& settings, const Listener& listener) const;

    /// Ends the devices' threads, and notes in the report any device that had hung. Unlike the destructor it
    /// does not wait for a driver, so the program must then leave by std::_Exit.
    void shut_down(Report& report);

    /// A picture on its way through the three steps of render(), which a sequence overlaps.
    struct Task {
        RenderSettings settings;
        Job job;
        std::shared_ptr<Film> film;
        std::unique_ptr<Checkpointer> checkpointer;
        MemoryReserve reserve;
        Report report;
        PassSources pass_sources;
        std::unique_ptr<Passes> passes;
        NamedPasses named_passes;
        std::future<std::vector<float>> image_zeros;
        std::future<bool> denoiser;  ///< It is opened while the picture is traced.

        Footprint footprint() const { return {settings, job.scene.features.channels}; }
    };
    /// Checks the settings, packs the scene and reads the checkpoint. It may overlap trace() of another task.
    Task plan(const Scene& scene, RenderSettings settings);
    /// One frame's scene and settings, with its stamp. It may overlap trace() too.
    std::pair<Scene, RenderSettings> frame(const Frames& frames, int number);
    /// Takes the samples. Afterwards the film no longer changes.
    void trace(Task& task, const Listener& listener);
    /// Needs no session, so any thread may do it.
    static Picture finish(Task task, const Listener& listener);

    /// For those who steer a render themselves, as the benchmark does.
    Render& devices(const RenderSettings& settings);
    /// What was amiss when those were found, such as a GPU with no driver. trace() passes it on, once.
    const std::vector<std::string>& device_warnings() const { return device_warnings_; }

private:
    void open_devices(const RenderSettings& settings, bool is_interactive);
    void stop_devices();

    WorkerSource find_workers_;
    RenderOptions options_;
    std::optional<PackedScene> packed_;
    std::weak_ptr<const Film> film_;  // of the picture itself, while the devices may be on one of its passes
    SceneDigester digester_;
    UnfinishedFiles unfinished_files_;
    DeviceChoice choice_;
    std::vector<std::string> device_warnings_;
    bool has_warned_ = false;
    std::unique_ptr<Render> render_;
    std::unique_ptr<InteractiveRender> interactive_;  // it steers render_, so it must end first
    bool stopped_ = false;  // a render that was cut short ends its threads, so the next needs new ones
};

}  // namespace equilux
