#include "app/gui/selection.hpp"

#include "app/gui/application.hpp"

namespace equilux::gui {

const Marks& Selection::marks() {
    if (marks_) return *marks_;
    const Scene& scene = app_.shown_scene();
    marks_ = {lamp_places(scene)};
    if (item) {
        marks_->bounds = bounds_of(scene, *item);
        marks_->materials = materials_of(scene, *item);
    }
    return *marks_;
}

void Selection::select(std::optional<Item> chosen, std::optional<Item> chosen_material) {
    item = chosen;
    material = chosen_material;
    marks_.reset();
    app_.editor.refusal.clear();
    if (item) app_.settings.tab = Settings::objects_tab;
}

void Selection::select_at(PicturePoint point) {
    const std::optional<Pick> hit = pick(app_.shown_scene(), point);
    const bool again =
        hit && hit->item == item && hit->material == material && app_.settings.tab == Settings::objects_tab;
    hit && !again ? select(hit->item, hit->material) : select({});
}

}  // namespace equilux::gui
