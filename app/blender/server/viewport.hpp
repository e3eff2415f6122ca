#pragma once

#include "app/blender/server/reports.hpp"
#include "engine/session/session.hpp"

namespace equilux::blender {

/// Follows a changing scene. Each change gets a coarse, whole picture at once, and the real one begins when
/// the changes stop. The pictures are linear, since Blender applies its own view transform.
class Viewport {
public:
    explicit Viewport(const Channel& channel);

    /// `version` comes back with each picture of this scene.
    void show(Scene scene, bool only_view_changed, RenderSettings settings, int version);
    /// Does whatever is due, and returns how many seconds may pass before it is called again.
    double advance();

private:
    enum class Stage { Changed, Previewed, Refining, Idle };

    void preview();
    void refine();

    const Channel& channel_;
    Session session_;
    Render* render_ = nullptr;
    Scene scene_;
    RenderSettings settings_;
    int version_ = 0;
    bool must_repack_ = true;
    std::optional<PackedScene> packed_;
    Job job_;
    Stage stage_ = Stage::Idle;
    PicturePace pace_;
};

}  // namespace equilux::blender
