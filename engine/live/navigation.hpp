#pragma once

#include <optional>

#include "engine/scene/framing.hpp"

// Moving a camera by hand, and relating the picture's points to the scene.

namespace equilux {

/// A point of the picture, in picture heights right of and above its centre.
struct PicturePoint {
    double x = 0, y = 0;
};

/// About how far away the things in view are. That is the scene's size for moving in it: its bounds say
/// nothing when the walls are huge spheres, and many files put their target just in front of the eye.
double subject_distance(const Scene& scene);

/// The same view, with the target at that distance. The moves below turn about the target.
Camera aimed_at(Camera camera, double distance);

/// Angles are in radians, and turn the view to the right and upwards. It stops short of the poles.
Camera turned(Camera camera, double right, double up);
Camera orbited(const Camera& camera, double right, double up);
/// Moves the eye and the target along the view's right and forward, and along the camera's up.
Camera moved(Camera camera, double right, double forward, double up);
/// Drags what lies at the target by that much of the picture.
Camera panned(Camera camera, PicturePoint drag);
/// Multiplies the distance to the target.
Camera zoomed(Camera camera, double factor);
/// What lies at the target keeps its size.
Camera projected(Camera camera, Projection projection);

/// Looks the same way, from where the box just fits a picture `aspect` times as wide as it is high.
Camera framed(Camera camera, const Bounds& bounds, double aspect);

/// To the power of ten at or below `precision`, so that what was moved by hand is short when it is saved.
double rounded(double value, double precision);
Vec3 rounded(Vec3 point, double precision);
/// Its eye and target, by far less than a pixel.
Camera rounded(Camera camera);

/// Each unit along it is a unit of depth along the view.
struct ViewRay {
    Vec3 origin, direction;
};

ViewRay ray_through(const Camera& camera, PicturePoint point);
double depth_of(const Camera& camera, Vec3 point);
/// Nothing for a point that is not in front of the eye.
std::optional<PicturePoint> in_picture(const Camera& camera, Vec3 point);
/// Points around the sphere's silhouette, with none where it lies behind the eye. Empty from inside it, and
/// for a wall, whose silhouette is a horizon.
std::vector<std::optional<PicturePoint>> outline_of(const Sphere& sphere, const Camera& camera);

}  // namespace equilux
