#include "app/gui/interface.hpp"

#include <algorithm>

namespace equilux::gui {

namespace {

constexpr float lamp_mark_ems = 0.45F;

void draw_outline(const Sphere& sphere, const Camera& camera, const Placing& placing) {
    const std::vector<std::optional<PicturePoint>> points = outline_of(sphere, camera);
    std::vector<Segment> lines;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const auto &from = points[i], &to = points[(i + 1) % points.size()];
        if (from && to) lines.emplace_back(placing.on_screen(*from), placing.on_screen(*to));
    }
    edged_lines(lines, colour::accent);
}

/// Only its corners, so that it hides little of what is in it.
void draw_box(const Bounds& bounds, const Camera& camera, const Placing& placing) {
    constexpr double part_of_edge = 0.2;
    const std::array<Vec3, 8> corners = bounds.corners();
    std::vector<Segment> lines;
    for (unsigned corner = 0; corner < corners.size(); ++corner) {
        for (const unsigned axis : {1U, 2U, 4U}) {
            const Vec3 start = corners[corner], edge = corners[corner ^ axis] - start;
            const auto from = placing.on_screen(camera, start);
            const auto to = placing.on_screen(camera, start + edge * part_of_edge);
            if (from && to) lines.emplace_back(*from, *to);
        }
    }
    edged_lines(lines, colour::accent);
}

void draw_lamp(const LampPlace& lamp, ImVec2 at, ImU32 ink, const Camera& camera, const Placing& placing) {
    const double reach = em(2.2) * placing.pixel_length(camera, lamp.position);
    if (const auto tip = placing.on_screen(camera, lamp.position + lamp.direction * reach))
        edged_lines(std::array{Segment{at, *tip}}, ink);
    ImDrawList* draw = ImGui::GetWindowDrawList();
    constexpr int sides = 14;
    draw->AddCircleFilled(at, em(lamp_mark_ems) + 2, IM_COL32(0, 0, 0, 170), sides);
    draw->AddCircle(at, em(lamp_mark_ems), ink, sides, em(1) / 11);
    draw->AddCircleFilled(at, em(0.18), ink, sides);
}

/// No more than could be told apart.
std::vector<std::pair<const LampPlace*, ImVec2>> lamps_in_view(Application& app, const Placing& placing) {
    constexpr std::size_t most = 200;
    std::vector<std::pair<const LampPlace*, ImVec2>> lamps;
    for (const LampPlace& lamp : app.selection.marks().lamps) {
        const std::optional<ImVec2> at = placing.on_screen(app.shown_scene().camera, lamp.position);
        if (!at || (lamps.size() >= most && lamp.item != app.selection.item)) continue;
        const ImVec2 within = *at - placing.corner;
        if (within.x >= 0 && within.y >= 0 && within.x < placing.size.x && within.y < placing.size.y)
            lamps.emplace_back(&lamp, *at);
    }
    return lamps;
}

}  // namespace

void draw_marks(Application& app, const Placing& placing) {
    const Scene& scene = app.shown_scene();
    for (const auto& [lamp, at] : lamps_in_view(app, placing))
        draw_lamp(*lamp, at, lamp->item == app.selection.item ? colour::accent : colour::text, scene.camera,
                  placing);
    if (app.selection.item && app.selection.item->kind == Item::Kind::Sphere) {
        draw_outline(scene.spheres[app.selection.item->index], scene.camera, placing);
    } else if (!app.selection.marks().bounds.empty()) {
        draw_box(app.selection.marks().bounds, scene.camera, placing);
    }
}

std::optional<Item> lamp_at(Application& app, const Placing& placing, ImVec2 pixel) {
    std::optional<Item> nearest;
    float least = em(2 * lamp_mark_ems);
    for (const auto& [lamp, at] : lamps_in_view(app, placing)) {
        if (length_of(at - pixel) >= least) continue;
        least = length_of(at - pixel);
        nearest = lamp->item;
    }
    return nearest;
}

}  // namespace equilux::gui
