#pragma once

// What is drawn over the picture to show the lamps and the selection.

#include "app/gui/application.hpp"
#include "app/gui/placing.hpp"

namespace equilux::gui {

void draw_marks(Application& app, const Placing& placing);
/// The lamp whose mark is at that place on the screen.
std::optional<Item> lamp_at(Application& app, const Placing& placing, ImVec2 pixel);

}  // namespace equilux::gui
