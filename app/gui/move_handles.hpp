#pragma once

#include "app/gui/application.hpp"
#include "app/gui/placing.hpp"

namespace equilux::gui {

/// Arrows that drag the selection along x, y and z, and a ring that drags it across the view.
class MoveHandles {
public:
    /// For just after the picture's button. Returns whether a handle has the mouse.
    bool use_mouse(Application& app, const Placing& placing);
    void draw(Application& app, const Placing& placing) const;

private:
    static constexpr int ring = 3;  // the axes are 0 to 2

    struct Layout {
        Vec3 anchor;
        ImVec2 centre;
        double arrow_length = 0;                      // in the scene
        std::array<std::optional<ImVec2>, 3> arrows;  // none for an axis that points at the eye
    };
    struct Drag {
        Item item;
        int handle = ring;
        Layout layout;
        ImVec2 pressed_at;
        Vec3 position;
    };

    static std::optional<Layout> lay_out(Application& app, const Placing& placing);
    static std::optional<int> handle_at(const Layout& layout, ImVec2 pixel);
    void follow_mouse(Application& app, const Placing& placing) const;

    std::optional<Drag> drag_;
    std::optional<int> hovered_;
};

}  // namespace equilux::gui
