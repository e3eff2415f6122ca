#pragma once

#include "app/gui/document.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

class Application;

/// Changes the shot and its camera, and has the picture follow.
class Editor {
public:
    explicit Editor(Application& app) : app_(app) {}

    /// If `change` throws InputError, its reason is left in `refusal`.
    void edit(const std::function<void(Shot&)>& change);
    void refuse(const InputError& error);
    /// Puts it `offset` through the scene from where the numbers `from` would have it.
    void move(Item item, Vec3 from, Vec3 offset);
    void set_look(const Look& look);
    void set_environment(const Environment& environment);
    void set_ground(bool ground);
    /// If it is the only model, the ground and the view are fitted to it again.
    void set_up_axis(std::size_t model, Axis up);
    void step_history(Document::Step step);

    /// The camera on show, with its target where moves should turn about.
    Camera steerable_camera();
    void set_camera(const Camera& camera);
    void focus_at(PicturePoint point);
    void frame_all();
    void frame_selection();

    bool picks_focus = false;  ///< The next click on the picture sets the focus.
    std::string refusal;

private:
    void frame_bounds(Bounds bounds);

    Application& app_;
};

}  // namespace equilux::gui
