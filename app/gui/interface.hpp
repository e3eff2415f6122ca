#pragma once

#include "app/gui/desktop.hpp"
#include "app/gui/studio.hpp"
#include "app/gui/widgets.hpp"

// The parts of the window. Each draws one frame of itself, and acts on what the user does to it.

namespace equilux::gui {

/// The picture, what is drawn over it, and the mouse upon it.
class View {
public:
    void draw(Studio& studio, ImVec2 size);
    /// Whether there is a frame that it has not drawn.
    bool is_behind(const Studio& studio) const { return studio.frame != frame_; }

private:
    void load(std::shared_ptr<const Frame> frame);

    std::shared_ptr<const Frame> frame_;
    Texture picture_{Texture::Filter::Smooth};
    Texture tints_{Texture::Filter::Blocks};
};

float panel_width(const Settings& settings);
void draw_panel(Studio& studio);
void draw_devices_tab(Studio& studio);
void draw_picture_tab(Studio& studio);
void draw_scene_tab(Studio& studio);

float timeline_height(const Studio& studio);
void draw_timeline(const Crew& crew, ImVec2 position, ImVec2 size);

void draw_dialog(Studio& studio, bool escape);

void press_key(Studio& studio, char32_t key);
void draw_help(Studio& studio, ImVec2 centre);

/// Throws InputError if the window cannot render and show a picture of that size.
void require_showable(TileGrid size);

}  // namespace equilux::gui
