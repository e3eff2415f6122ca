#pragma once

#include <cmath>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "app/gui/theme.hpp"

// Text goes through these as it is: Dear ImGui would give a meaning to a % or ## in a file's name.

namespace equilux::gui {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) {
    return {a.x + b.x, a.y + b.y};
}
inline ImVec2 operator-(ImVec2 a, ImVec2 b) {
    return {a.x - b.x, a.y - b.y};
}
inline ImVec2 operator*(ImVec2 a, float factor) {
    return {a.x * factor, a.y * factor};
}
inline float length_of(ImVec2 a) {
    return std::hypot(a.x, a.y);
}

void text(std::string_view words, ImU32 colour = colour::text, Font which = Font::Regular);
void wrapped(std::string_view words, ImU32 colour = colour::dim, Font which = Font::Small);
/// On one line, cut to `width` with an ellipsis, and whole in a tooltip.
void shortened(const std::string& words, float width, ImU32 colour = colour::text,
               Font which = Font::Regular);
/// Drawn with the middle of its top at that place on the screen, outside the layout.
void centred(const std::string& words, ImVec2 place, ImU32 colour, Font which = Font::Small);
float width_of(std::string_view words, Font which = Font::Regular);
/// For the last item.
void tooltip(std::string_view words);
void heading(std::string_view words);

/// Begins a row of a form, whose next item takes the rest of the width but `spare`.
void label(std::string_view words, float spare = 0);
/// The width of each of `count` items that share the rest of the row.
float share_of_row(int count);
/// A row of buttons of which one is down. Returns whether another was pressed.
bool segments(std::initializer_list<const char*> names, int& chosen, float spare = 0);
/// A line of a list. Returns whether it was clicked.
bool entry(const std::string& words, bool selected, ImU32 colour = colour::text, float indent = 0);
/// An arrow that opens a list, after the last item or at `left`. If true, add the entries and call
/// ImGui::EndCombo().
bool begin_choices(const char* id, float left = 0);

bool text_box(const char* id, const std::string& hint, std::string& value, ImGuiInputTextFlags flags = 0);
/// Calls `accept`, and leaves in `error` the message of any InputError that it throws.
void offer(const std::string& value, std::string& error,
           const std::function<void(const std::string&)>& accept);
/// A text box that offers its text when the user has finished.
void field(const char* id, const std::string& value, const std::string& hint, std::string& error,
           const std::function<void(const std::string&)>& accept);
/// Numbers to drag or type, which stay within their limits. A speed of 0 drags in proportion to the value.
bool numbers(const char* id, std::span<double> values, double speed, double least, double most,
             const char* format = "%.5g");
bool number(const char* id, double& value, double speed, double least, double most,
            const char* format = "%.5g");
bool number(const char* id, float& value, double speed, double least, double most);
/// A bar that fills up to its value, with no knob to hide the caption.
bool slider(const char* id, float& value, float most, const std::string& caption, ImU32 colour);

using Segment = std::pair<ImVec2, ImVec2>;
/// With dark edges, so that they show on any picture.
void edged_lines(std::span<const Segment> lines, ImU32 colour);
void history_plot(std::span<const float> values, float top, ImU32 colour, ImVec2 size);
void spinner(ImU32 colour);

/// A box that is as high as what `contents` draws.
void card(ImU32 border, const std::function<void()>& contents);
/// Begins a fixed part of the window. Call ImGui::End() after it.
void begin_pane(const char* id, ImVec2 position, ImVec2 size, ImGuiWindowFlags flags = 0);
/// Begins a box that floats over the rest, sized to its contents. Call ImGui::End() after it.
void begin_floating(const char* id, ImVec2 position, ImVec2 pivot, ImU32 border = colour::line);

/// Such as "12.3 M".
std::string with_prefix(double value);

}  // namespace equilux::gui
