#pragma once

#include <cstddef>

#include <imgui.h>

namespace equilux::gui {

namespace colour {
inline constexpr ImU32 ground = IM_COL32(16, 17, 21, 255);
inline constexpr ImU32 panel = IM_COL32(27, 29, 35, 255);
inline constexpr ImU32 card = IM_COL32(36, 39, 47, 255);
inline constexpr ImU32 well = IM_COL32(20, 22, 27, 255);
inline constexpr ImU32 line = IM_COL32(58, 62, 73, 255);
inline constexpr ImU32 text = IM_COL32(230, 232, 237, 255);
inline constexpr ImU32 dim = IM_COL32(150, 156, 169, 255);
inline constexpr ImU32 accent = IM_COL32(255, 184, 74, 255);
inline constexpr ImU32 good = IM_COL32(120, 205, 140, 255);
inline constexpr ImU32 bad = IM_COL32(255, 125, 115, 255);
inline constexpr ImU32 shade = IM_COL32(0, 0, 0, 130);  ///< Around what is drawn over the picture.

ImU32 of_device(std::size_t worker);
constexpr ImU32 faded(ImU32 colour, ImU32 alpha) {
    return (colour & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}
}  // namespace colour

enum class Font { Regular, Small, Medium, Large };
ImFont* font(Font which);

/// The regular font's height, at a scale of 1. All of the layout is measured in it.
inline constexpr float font_size = 16;
float em(float count = 1);

/// Sets the style and builds the fonts. Not during a frame.
void apply_theme(float scale);

}  // namespace equilux::gui
