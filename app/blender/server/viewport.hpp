#pragma once

#include "app/blender/server/reports.hpp"
#include "engine/session/session.hpp"

namespace equilux::blender {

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
    const Channel& channel_;
    Session& session_;
    InteractiveRender* render_ = nullptr;  // null once its picture is finished
    bool denoises_ = false;
    int version_ = 0;
    double changed_at_ = 0;
    PicturePace pace_;
};

}  // namespace equilux::blender
