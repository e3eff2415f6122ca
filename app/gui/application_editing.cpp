// The part of Application that selects, edits and undoes.

#include <algorithm>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "app/gui/application.hpp"
#include "engine/film/denoise.hpp"
#include "engine/live/picking.hpp"
#include "engine/options/frames.hpp"
#include "engine/scene/ground.hpp"
#include "engine/session/job.hpp"

namespace equilux::gui {

void Application::edit(const std::function<void(Shot&)>& change) {
    refusal.clear();
    try {
        change(document->shot);
        restart(Change::Contents);
    } catch (const InputError& error) {
        refusal = fmt::format("Not changed: {}.", error.what());
    }
}

void Application::move(Item item, Vec3 from, Vec3 offset) {
    edit([&](Shot& shot) {
        const Vec3 change = shot.position_change(item, offset);
        const double precision = 1e-4 * length(shot.position_change(item, {document->reach(), 0, 0}));
        const auto moved = [&](double Vec3::* axis) {
            return std::abs(change.*axis) <= precision ? from.*axis
                                                       : rounded(from.*axis + change.*axis, precision);
        };
        shot.set_position(item, {moved(&Vec3::x), moved(&Vec3::y), moved(&Vec3::z)});
    });
}

void Application::set_look(const Look& look) {
    document->shot.look = look;
    document->touch();
    options.display = {look.exposure, look.tonemap, look.auto_exposure, encoding_for(document->shot.scene)};
    options.denoise = look.denoise && missing_denoiser().empty();
    if (devices) devices->display.set_display(options.display, options.denoise);
}

void Application::set_environment(const Environment& environment) {
    edit([&](Shot& shot) { shot.scene.environment = environment; });
}

void Application::set_ground(bool ground) {
    edit([&](Shot& shot) {
        shot.scene.ground = ground ? std::optional(ground_under(shot.scene)) : std::nullopt;
    });
}

void Application::set_up_axis(std::size_t model, Axis up) {
    const Item item{Item::Kind::Model, model};
    Placement placement = document->shot.store.placement(item);
    placement.rotation = document->upright_rotation(model, up);
    edit([&](Shot& shot) { shot.set_placement(item, placement); });
    if (!refusal.empty() || document->shot.scene.models.size() > 1) return;
    set_ground(document->shot.scene.ground.has_value());
    frame_all();
}

void Application::step_history(Document::Step step) {
    const Scene before = document->shot.scene;
    document->take(step, seconds_since_launch());
    refusal.clear();
    set_look(document->shot.look);
    if (document->shot.scene != before) restart(Change::Contents);
}

const Scene& Application::shown_scene() {
    if (!options.sequence.any()) return document->shot.scene;
    if (!posed_) posed_ = Frames(document->shot.scene, options).scene_of(shown_frame());
    return *posed_;
}

const Marks& Application::marks() {
    if (marks_) return *marks_;
    const Scene& scene = shown_scene();
    marks_ = {lamp_places(scene)};
    if (selection) {
        marks_->bounds = bounds_of(scene, *selection);
        marks_->materials = materials_of(scene, *selection);
    }
    return *marks_;
}

void Application::select(std::optional<Item> item, std::optional<Item> material) {
    selection = item;
    selected_material = material;
    marks_.reset();
    refusal.clear();
    if (item) settings.tab = Settings::objects_tab;
}

void Application::select_at(PicturePoint point) {
    const std::optional<Pick> hit = pick(shown_scene(), point);
    const bool again = hit && hit->item == selection && hit->material == selected_material &&
                       settings.tab == Settings::objects_tab;
    hit && !again ? select(hit->item, hit->material) : select({});
}

void Application::focus_at(PicturePoint point) {
    picks_focus = false;
    const std::optional<Pick> hit = pick(shown_scene(), point);
    if (!hit) return tell("There is nothing there to focus on");
    Camera camera = document->shot.scene.camera;
    camera.focus_distance = std::min(rounded(hit->depth, 1e-4 * hit->depth), largest_magnitude);
    set_camera(camera);
    if (camera.lens_radius == 0) tell("The focus is set. It shows once the lens has a radius, under Scene.");
}

Camera Application::steerable_camera() {
    return aimed_at(shown_scene().camera, document->reach());
}

void Application::set_camera(const Camera& camera) {
    if (document->set_camera(camera)) restart();
}

void Application::frame_bounds(Bounds bounds) {
    if (bounds.empty()) return tell("There is nothing to frame");
    if (bounds.low == bounds.high) {
        const Vec3 margin = Vec3{1, 1, 1} * (0.1 * document->scale());
        bounds = {bounds.low - margin, bounds.high + margin};
    }
    set_camera(rounded(framed(steerable_camera(), bounds, options.aspect())));
}

void Application::frame_all() {
    frame_bounds(subject_bounds(shown_scene(), document->scale()));
}

void Application::frame_selection() {
    selection ? frame_bounds(marks().bounds) : tell("Select something to frame");
}

}  // namespace equilux::gui
