#pragma once

#include <future>
#include <optional>

#include "app/blender/server/reports.hpp"
#include "engine/session/session.hpp"

namespace equilux::blender {

/// Denoises a growing picture again and again, on a thread of its own. Times are in seconds.
class GrowingDenoiser {
public:
    struct Result {
        Image image;
        bool finished = false;
    };

    /// Whatever is under way belongs to an older picture, and will be dropped.
    void begin_picture(double now, bool may_use_gpu);
    /// Takes the film as it is, if it is time to and nothing is under way.
    void offer(std::shared_ptr<const Film> film, bool finished, double now);
    std::optional<Result> take(double now);

private:
    std::future<Result> work_;
    bool may_use_gpu_ = false;
    bool is_wanted_ = false;
    double begun_at_ = 0;
    double due_at_ = 0;
    double rest_ = 0;  // before each denoising, and so before a new picture's first too
    std::uint32_t due_spp_ = 1;
};

/// Sends Blender the pictures of a session's interactive mode. They are linear, since Blender applies its own
/// view transform.
class Viewport final : public PictureSink {
public:
    Viewport(const Channel& channel, Session& session) : channel_(channel), session_(session) {}

    /// `version` comes back with the finished picture of this scene.
    void show(const Scene& scene, Change change, const RenderSettings& settings, int version);
    /// Sends whatever is due, and returns how many seconds may pass before it is called again.
    double advance();

    void show_preview(std::uint64_t version, std::shared_ptr<const Film> preview) override;

private:
    void send(const Image& image, bool finished, bool denoised) const;

    const Channel& channel_;
    Session& session_;
    InteractiveRender* render_ = nullptr;  // null once its picture is finished
    bool denoises_ = false;
    bool shows_denoised_ = false;
    int version_ = 0;
    double changed_at_ = 0;
    PicturePace pace_;
    GrowingDenoiser denoiser_;
};

}  // namespace equilux::blender
