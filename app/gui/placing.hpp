#pragma once

#include "app/gui/widgets.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

/// Where the picture lies on the screen.
struct Placing {
    ImVec2 corner, size;

    ImVec2 centre() const { return corner + ImVec2(size.x / 2, size.y / 2); }
    PicturePoint offset(ImVec2 pixels) const { return {pixels.x / size.y, -pixels.y / size.y}; }
    PicturePoint point_at(ImVec2 pixel) const { return offset(pixel - centre()); }
    ImVec2 on_screen(PicturePoint point) const {
        return centre() + ImVec2(point.x * size.y, -point.y * size.y);
    }
    std::optional<ImVec2> on_screen(const Camera& camera, Vec3 place) const {
        const std::optional<PicturePoint> point = in_picture(camera, place);
        return point ? std::optional(on_screen(*point)) : std::nullopt;
    }
    /// The length in the scene that a pixel covers at that place.
    double pixel_length(const Camera& camera, Vec3 place) const {
        const bool perspective = camera.projection == Projection::Perspective;
        return camera.view_height() * (perspective ? depth_of(camera, place) : 1) / size.y;
    }
};

}  // namespace equilux::gui
