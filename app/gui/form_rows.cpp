#include "app/gui/form_rows.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "engine/live/navigation.hpp"

namespace equilux::gui {

namespace {

float three_digits(double value) {
    return value > 0 ? static_cast<float>(std::min(rounded(value, value / 100), largest_magnitude)) : 0;
}

/// The picker shows colours as the picture does, not as linear values.
bool pick_colour(Rgb& colour, float strength) {
    constexpr float gamma = 2.2F;
    std::array shown{colour.r, colour.g, colour.b};
    for (float& value : shown) value = std::pow(value / strength, 1 / gamma);
    if (!ImGui::ColorEdit3("##pick", shown.data(),
                           ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip))
        return false;
    for (float& value : shown)
        value = three_digits(strength * std::pow(std::clamp(value, 0.0F, 1.0F), gamma));
    colour = {shown[0], shown[1], shown[2]};
    return true;
}

}  // namespace

std::string label_for(std::string_view name) {
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    words[0] = static_cast<char>(std::toupper(words[0]));
    return words;
}

bool point_row(const char* name, Vec3& point, double speed, const char* format) {
    std::array values{point.x, point.y, point.z};
    label(name);
    ImGui::PushID(name);
    const bool changed = numbers("##point", values, speed, -largest_magnitude, largest_magnitude, format);
    ImGui::PopID();
    point = {values[0], values[1], values[2]};
    return changed;
}

bool angle_row(const char* name, float& angle, double least_degrees, double most_degrees) {
    double shown = degrees(angle);
    label(name);
    ImGui::PushID(name);
    const bool changed = number("##angle", shown, 0.2, least_degrees, most_degrees, "%.4g°");
    ImGui::PopID();
    if (changed) angle = static_cast<float>(radians(shown));
    return changed;
}

bool colour_row(const char* name, Rgb& colour, bool emits) {
    const float strength = emits ? std::max({colour.r, colour.g, colour.b, 1.0F}) : 1;
    const double most = emits ? largest_magnitude : 1;
    std::array<double, 3> values{colour.r, colour.g, colour.b};
    label(name, ImGui::GetFrameHeight() + ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::PushID(name);
    bool changed = numbers("##rgb", values, (emits ? 0.02 : 0.003) * strength, 0, most, "%.3g");
    const auto channel = [&](int i) { return static_cast<float>(std::clamp(values[i], 0.0, most)); };
    if (changed) colour = {channel(0), channel(1), channel(2)};
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    changed |= pick_colour(colour, strength);
    ImGui::PopID();
    return changed;
}

bool strength_row(Rgb& colour) {
    const float before = std::max({colour.r, colour.g, colour.b});
    float strength = before;
    if (!number_row("Strength", strength, 0.005 * std::max(before, 0.2F), 0, largest_magnitude)) return false;
    for (float* channel : {&colour.r, &colour.g, &colour.b})
        *channel = before > 0 ? *channel / before * strength : strength;
    return true;
}

}  // namespace equilux::gui
