#pragma once

#include "app/gui/application.hpp"
#include "app/gui/desktop.hpp"
#include "app/gui/move_handles.hpp"
#include "app/gui/placing.hpp"
#include "app/gui/widgets.hpp"

// The parts of the window. Each draws one frame of itself, and acts on what the user does to it.

namespace equilux::gui {

/// The picture, what is drawn over it, and the mouse upon it.
class View {
public:
    void draw(Application& app, ImVec2 size);
    /// Whether there is a frame that it has not drawn.
    bool is_behind(const Application& app) const { return app.frame != frame_; }

private:
    void load(std::shared_ptr<const Frame> frame);
    void use_mouse(Application& app, const Placing& placing);

    MoveHandles handles_;
    std::shared_ptr<const Frame> frame_;
    Texture picture_{Texture::Filter::Smooth};
    Texture tints_{Texture::Filter::Blocks};
};

float panel_width(const Settings& settings);
void draw_panel(Application& app);
void draw_devices_tab(Application& app);
void draw_picture_tab(Application& app);
void draw_scene_tab(Application& app);
void draw_objects_tab(Application& app);

void draw_properties(Application& app, Item item);
void draw_up_axis(Application& app, std::size_t model);
/// Returns whether the user changed a constant, and then `graph` is a new one.
bool draw_graph(Application& app, std::shared_ptr<const ShaderGraph>& graph);
void draw_mesh_material(Application& app, Item item);
/// The parameter that is called `group`, and unless that is 0 those whose names start with it.
void draw_parameter_group(Application& app, const std::string& group, const std::string& title,
                          MeshMaterial& material);
void draw_sphere_material(Material& material);

float timeline_height(const Application& app);
void draw_timeline(const DeviceList& devices, ImVec2 position, ImVec2 size);

/// Over the bottom of the picture, if the scene has an animation.
void draw_playback_bar(Application& app, ImVec2 room);

void draw_dialog(Application& app, bool escape);

void press_key(Application& app, char32_t key);
void draw_help(Application& app, ImVec2 centre);

/// Throws InputError if the window cannot render and show a picture of that size.
void require_showable(TileGrid size);

/// Over the picture, to show the lamps and the selection.
void draw_marks(Application& app, const Placing& placing);
/// The lamp whose mark is at that place on the screen.
std::optional<Item> lamp_at(Application& app, const Placing& placing, ImVec2 pixel);

}  // namespace equilux::gui
