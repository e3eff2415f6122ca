#pragma once

// Labelled rows for a scene's values. Each returns whether the user changed its value.

#include "app/gui/widgets.hpp"
#include "engine/scene/scene.hpp"

namespace equilux::gui {

inline constexpr double drag_per_pixel = 0.001;  // of the scene's scale

/// "base_colour" becomes "Base colour".
std::string label_for(std::string_view name);

bool point_row(const char* name, Vec3& point, double speed, const char* format = "%.5g");

template <typename Real>
bool number_row(const char* name, Real& value, double speed, double least, double most) {
    label(name);
    ImGui::PushID(name);
    const bool changed = number("##value", value, speed, least, most);
    ImGui::PopID();
    return changed;
}

/// For an angle that is held in radians.
bool angle_row(const char* name, float& angle, double least_degrees, double most_degrees);
/// Linear numbers, and a picker that leaves the strength of a light as it is.
bool colour_row(const char* name, Rgb& colour, bool emits);
/// Scales a light's colour, whose greatest channel it shows.
bool strength_row(Rgb& colour);

}  // namespace equilux::gui
