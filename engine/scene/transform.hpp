#pragma once

#include <numbers>

#include "engine/base/vec3.hpp"

namespace equilux {

constexpr double radians(double angle) {
    return angle * std::numbers::pi / 180;
}
constexpr double degrees(double angle) {
    return angle * 180 / std::numbers::pi;
}

/// An affine map, held as the images of the three axes and of the origin.
struct Transform {
    Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
    Vec3 origin;

    /// Scales, then rotates by the quaternion (imaginary, real), which may have any length, then moves.
    static Transform compose(Vec3 scale, Vec3 imaginary, double real, Vec3 position);
    /// Anticlockwise, seen from the tip of the axis, which has unit length.
    static Transform turn(Vec3 axis, double angle_in_degrees);
    /// The placement of something that looks along its own -z.
    static Transform looking(Vec3 from, Vec3 forward, Vec3 up);

    Vec3 direction(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
    Vec3 point(Vec3 p) const { return direction(p) + origin; }
    double determinant() const { return dot(x, cross(y, z)); }
    Transform inverse() const;
    /// Where a surface's normal points afterwards. Its length means nothing.
    Vec3 normal(Vec3 n) const;
    double magnitude() const { return length(x) + length(y) + length(z) + length(origin); }
    /// False for a scale of zero, or if it or its inverse is too large to be of use.
    bool is_invertible() const;

    /// Applies `inner` first.
    Transform operator*(const Transform& inner) const;
    friend bool operator==(const Transform&, const Transform&) = default;
};

/// A transform as people type it: scaled, turned about x, y and z in that order, then moved.
struct Placement {
    Vec3 scale{1, 1, 1};
    Vec3 rotation;  ///< Degrees, anticlockwise seen from the axis's tip.
    Vec3 position;

    Transform transform() const;
    friend bool operator==(const Placement&, const Placement&) = default;
};

Matrix4 to_matrix(const Transform& transform);
/// The last row is ignored.
Transform to_transform(const Matrix4& matrix);

}  // namespace equilux
