#include "app/gui/move_handles.hpp"

#include <algorithm>

namespace equilux::gui {

namespace {

constexpr std::array<Vec3, 3> world_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr std::array axis_colours{IM_COL32(245, 95, 95, 255), IM_COL32(125, 215, 95, 255),
                                  IM_COL32(95, 160, 255, 255)};
constexpr float ring_ems = 0.7F;

/// How many times `arrow` goes into the part of `offset` that is along it.
float along(ImVec2 offset, ImVec2 arrow) {
    return (offset.x * arrow.x + offset.y * arrow.y) / (arrow.x * arrow.x + arrow.y * arrow.y);
}

}  // namespace

std::optional<MoveHandles::Layout> MoveHandles::lay_out(Application& app, const Placing& placing) {
    if (!app.selection.item || app.selection.item->kind == Item::Kind::Material ||
        app.selection.marks().bounds.empty())
        return {};
    const Camera& camera = app.shown_scene().camera;
    const Vec3 anchor = app.selection.marks().bounds.centre();
    const std::optional<ImVec2> centre = placing.on_screen(camera, anchor);
    if (!centre) return {};
    Layout layout{anchor, *centre, em(4.5) * placing.pixel_length(camera, anchor)};
    for (int axis = 0; axis < ring; ++axis) {
        const auto tip = placing.on_screen(camera, anchor + world_axes[axis] * layout.arrow_length);
        if (tip && length_of(*tip - *centre) > em(1.4)) layout.arrows[axis] = *tip - *centre;
    }
    return layout;
}

std::optional<int> MoveHandles::handle_at(const Layout& layout, ImVec2 pixel) {
    const ImVec2 offset = pixel - layout.centre;
    if (length_of(offset) <= em(ring_ems + 0.15F)) return ring;
    std::optional<int> nearest;
    float least = em(0.5);
    for (int axis = 0; axis < ring; ++axis) {
        const std::optional<ImVec2>& arrow = layout.arrows[axis];
        if (!arrow) continue;
        const float distance = length_of(offset - *arrow * std::clamp(along(offset, *arrow), 0.0F, 1.0F));
        if (distance >= least) continue;
        least = distance;
        nearest = axis;
    }
    return nearest;
}

bool MoveHandles::use_mouse(Application& app, const Placing& placing) {
    if (!ImGui::IsItemActive() || (drag_ && drag_->item != app.selection.item)) drag_.reset();
    if (drag_) {
        if (ImGui::IsMouseDragging(ImGuiMouseButton_Left) && length_of(ImGui::GetIO().MouseDelta) > 0)
            follow_mouse(app, placing);
        return true;
    }
    const std::optional<Layout> layout = lay_out(app, placing);
    const bool free = ImGui::IsItemHovered() && (!ImGui::IsItemActive() || ImGui::IsItemActivated());
    hovered_ = layout && free ? handle_at(*layout, ImGui::GetMousePos()) : std::nullopt;
    if (!hovered_ || !ImGui::IsMouseClicked(ImGuiMouseButton_Left)) return false;
    drag_ = {*app.selection.item, *hovered_, *layout, ImGui::GetMousePos(),
             app.document->shot.position(*app.selection.item)};
    return true;
}

void MoveHandles::follow_mouse(Application& app, const Placing& placing) const {
    const Camera& camera = app.shown_scene().camera;
    const auto& [item, handle, layout, pressed_at, start] = *drag_;
    const auto under = [&, depth = depth_of(camera, layout.anchor)](ImVec2 pixel) {
        const ViewRay ray = ray_through(camera, placing.point_at(pixel));
        return ray.origin + ray.direction * depth;
    };
    const ImVec2 mouse = ImGui::GetMousePos();
    const Vec3 move =
        handle == ring
            ? under(mouse) - under(pressed_at)
            : world_axes[handle] * (layout.arrow_length * along(mouse - pressed_at, *layout.arrows[handle]));
    app.editor.move(item, start, move);
}

void MoveHandles::draw(Application& app, const Placing& placing) const {
    const std::optional<Layout> layout = lay_out(app, placing);
    if (!layout) return;
    ImDrawList* draw = ImGui::GetWindowDrawList();
    for (int axis = 0; axis < ring; ++axis) {
        if (!layout->arrows[axis]) continue;
        const ImVec2 arrow = *layout->arrows[axis], way = arrow * (1 / length_of(arrow));
        const ImVec2 tip = layout->centre + arrow, base = tip - way * em(0.75);
        const ImVec2 side = ImVec2(-way.y, way.x) * em(0.3);
        const ImU32 ink = hovered_ == axis ? IM_COL32_WHITE : axis_colours[axis];
        edged_lines(std::array{Segment{layout->centre + way * em(ring_ems), base}}, ink);
        draw->AddTriangle(tip, base + side, base - side, colour::shade, em(0.15));
        draw->AddTriangleFilled(tip, base + side, base - side, ink);
    }
    draw->AddCircle(layout->centre, em(ring_ems), colour::shade, 0, em(0.25));
    draw->AddCircle(layout->centre, em(ring_ems), hovered_ == ring ? IM_COL32_WHITE : colour::accent, 0,
                    em(0.12));
}

}  // namespace equilux::gui
