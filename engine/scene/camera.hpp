#pragma once

#include <algorithm>

#include "engine/scene/distortion.hpp"
#include "engine/scene/panorama.hpp"
#include "engine/scene/transform.hpp"

namespace equilux {

enum class Projection { Perspective, Orthographic };

/// The camera sees only what lies between these two distances along its view. They suit one viewpoint, as
/// when it looks through a wall, so they are dropped when someone moves the eye.
struct ClippingPlanes {
    double near_plane = 0;
    double far_plane = 0;  ///< Zero for none.

    /// From a file's numbers. A plane that makes no sense is left out.
    static ClippingPlanes within_range(double near_plane, double far_plane) {
        constexpr double furthest = 1e15;
        near_plane = near_plane > 0 && near_plane < furthest ? near_plane : 0;
        return {near_plane, far_plane > near_plane && far_plane < furthest ? far_plane : 0};
    }

    friend bool operator==(const ClippingPlanes&, const ClippingPlanes&) = default;
};

/// The shape of a lens's opening, which a blurred point of light takes.
struct Aperture {
    static constexpr int most_blades = 256;

    int blades = 0;       ///< With fewer than 3 it is round.
    double rotation = 0;  ///< In degrees, anticlockwise, from where a side faces right.
    double ratio = 1;     ///< Its height over its width, which alone changes.

    friend bool operator==(const Aperture&, const Aperture&) = default;
};

/// The defaults are those of a .scn file.
struct Camera {
    Vec3 eye;
    Vec3 target{0, 0, -1};
    Vec3 up{0, 1, 0};  ///< Only this default may lie along the view; then +x is to the right.
    Projection projection = Projection::Perspective;
    /// Vertical, in degrees. The default makes view_height() pi/4.
    double field_of_view = 42.87978100351012;
    double orthographic_height = 1;
    double ray_start = 0.1;     ///< Rays begin on the plane this far in front of the eye.
    double lens_radius = 0;     ///< Zero keeps everything sharp.
    double focus_distance = 0;  ///< Along the view. Zero focuses on the target.
    /// Lens shift: how far the picture's middle lies to the right of the view and above it, in its heights.
    double shift_x = 0, shift_y = 0;
    double pixel_aspect = 1;  ///< A pixel's width over its height.
    ClippingPlanes clipping;
    Distortion distortion;  ///< Only a perspective view has any.
    Aperture aperture;
    Panorama panorama;  ///< Takes the place of a perspective view's field, shift and distortion.

    double nearest_depth() const { return std::max(ray_start, clipping.near_plane); }

    /// The height of the picture one unit in front of the eye.
    double view_height() const {
        return projection == Projection::Orthographic ? orthographic_height
                                                      : 2 * std::tan(radians(field_of_view) / 2);
    }

    bool up_is_across_view() const { return length(cross(unit(target - eye), unit(up))) >= 1e-9; }

    friend bool operator==(const Camera&, const Camera&) = default;
};

}  // namespace equilux
