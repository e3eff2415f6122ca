#include "app/gui/editor.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "app/gui/application.hpp"
#include "engine/film/denoise.hpp"
#include "engine/scene/ground.hpp"
#include "engine/session/job.hpp"

namespace equilux::gui {

void Editor::edit(const std::function<void(Shot&)>& change) {
    refusal.clear();
    try {
        change(app_.document->shot);
        app_.restart(Change::Contents);
    } catch (const InputError& error) {
        refuse(error);
    }
}

void Editor::refuse(const InputError& error) {
    refusal = fmt::format("Not changed: {}.", error.what());
}

void Editor::move(Item item, Vec3 from, Vec3 offset) {
    edit([&](Shot& shot) {
        const Vec3 change = shot.position_change(item, offset);
        const double precision = 1e-4 * length(shot.position_change(item, {app_.document->reach(), 0, 0}));
        const auto moved = [&](double Vec3::* axis) {
            return std::abs(change.*axis) <= precision ? from.*axis
                                                       : rounded(from.*axis + change.*axis, precision);
        };
        shot.set_position(item, {moved(&Vec3::x), moved(&Vec3::y), moved(&Vec3::z)});
    });
}

void Editor::set_look(const Look& look) {
    app_.document->shot.look = look;
    app_.document->touch();
    app_.options.display = {look.exposure, look.tonemap, look.auto_exposure,
                            encoding_for(app_.document->shot.scene)};
    app_.options.denoise = look.denoise && missing_denoiser().empty();
    if (app_.devices)
        app_.devices->display.set_display(app_.options.display, app_.options.denoise,
                                          app_.options.devices.may_have_gpu());
}

void Editor::set_environment(const Environment& environment) {
    edit([&](Shot& shot) { shot.scene.environment = environment; });
}

void Editor::set_ground(bool ground) {
    edit([&](Shot& shot) {
        shot.scene.ground = ground ? std::optional(ground_under(shot.scene)) : std::nullopt;
    });
}

void Editor::set_up_axis(std::size_t model, Axis up) {
    const Item item{Item::Kind::Model, model};
    Placement placement = app_.document->shot.store.placement(item);
    placement.rotation = app_.document->upright_rotation(model, up);
    edit([&](Shot& shot) { shot.set_placement(item, placement); });
    if (!refusal.empty() || app_.document->shot.scene.models.size() > 1) return;
    set_ground(app_.document->shot.scene.ground.has_value());
    frame_all();
}

void Editor::step_history(Document::Step step) {
    const Scene before = app_.document->shot.scene;
    app_.document->take(step, seconds_since_launch());
    refusal.clear();
    set_look(app_.document->shot.look);
    if (app_.document->shot.scene != before) app_.restart(Change::Contents);
}

void Editor::focus_at(PicturePoint point) {
    picks_focus = false;
    const std::optional<Pick> hit = pick(app_.shown_scene(), point);
    if (!hit) return app_.notices.tell("There is nothing there to focus on");
    Camera camera = app_.document->shot.scene.camera;
    camera.focus_distance = std::min(rounded(hit->depth, 1e-4 * hit->depth), largest_magnitude);
    set_camera(camera);
    if (camera.lens_radius == 0)
        app_.notices.tell("The focus is set. It shows once the lens has a radius, under Scene.");
}

Camera Editor::steerable_camera() {
    return aimed_at(app_.shown_scene().camera, app_.document->reach());
}

void Editor::set_camera(const Camera& camera) {
    if (app_.document->set_camera(camera)) app_.restart();
}

void Editor::frame_bounds(Bounds bounds) {
    if (bounds.empty()) return app_.notices.tell("There is nothing to frame");
    if (bounds.low == bounds.high) {
        const Vec3 margin = Vec3{1, 1, 1} * (0.1 * app_.document->scale());
        bounds = {bounds.low - margin, bounds.high + margin};
    }
    set_camera(rounded(framed(steerable_camera(), bounds, app_.options.aspect())));
}

void Editor::frame_all() {
    frame_bounds(subject_bounds(app_.shown_scene(), app_.document->scale()));
}

void Editor::frame_selection() {
    app_.selection.item ? frame_bounds(app_.selection.marks().bounds)
                        : app_.notices.tell("Select something to frame");
}

}  // namespace equilux::gui
