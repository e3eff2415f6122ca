#pragma once

#include <array>
#include <cmath>

namespace equilux {

/// A point or direction. Doubles, so that a scene far from the origin keeps its detail until it is packed.
struct Vec3 {
    double x = 0, y = 0, z = 0;

    friend bool operator==(const Vec3&, const Vec3&) = default;
    friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vec3 operator*(Vec3 a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
};

/// In rows, to multiply column vectors.
using Matrix4 = std::array<std::array<double, 4>, 4>;

inline double dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double length(Vec3 a) {
    return std::hypot(a.x, a.y, a.z);
}

inline Vec3 unit(Vec3 a) {
    const double size = length(a);
    return {a.x / size, a.y / size, a.z / size};
}

}  // namespace equilux
