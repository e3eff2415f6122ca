#pragma once

#include <array>
#include <string_view>

namespace equilux {

/// A view that no flat picture plane could hold. A place (x, y) in the picture is, for each kind:
enum class PanoramaKind {
    None,
    Equirectangular,  ///< The longitude and the latitude.
    CubeFace,         ///< The angles to the right and upwards, of an equi-angular cube map.
    Cylinder,         ///< The longitude, and the height at a radius of 1.
    Equisolid,        ///< At the distance sin(angle / 2) from the axis.
    Polynomial,       ///< At a distance that the terms turn into the angle from the axis.
};

inline constexpr std::array<std::string_view, 6> panorama_kind_names{
    "none", "equirectangular", "cubeface", "cylinder", "equisolid", "polynomial"};

/// Angles are in degrees.
struct Panorama {
    PanoramaKind kind = PanoramaKind::None;
    std::array<double, 2> span{360, 180}, middle{};  ///< Of x and y, across the picture.
    bool keeps_shape = false;           ///< The span of x is for a square picture, and widens with it.
    double field_of_view = 360;         ///< A fisheye is black outside it.
    std::array<double, 5> terms{0, 1};  ///< From the constant one.
    /// For one eye of a head that turns: its offset to the right, the distance at which the eyes converge or
    /// 0, and the altitudes between which the offset fades.
    std::array<double, 4> stereo{0, 0, 90, 90};

    explicit operator bool() const { return kind != PanoramaKind::None; }
    friend bool operator==(const Panorama&, const Panorama&) = default;
};

}  // namespace equilux
