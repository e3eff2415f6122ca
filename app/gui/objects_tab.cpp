// The outliner, above the properties of what is selected in it.

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "app/gui/interface.hpp"

namespace equilux::gui {

namespace {

class Outliner {
public:
    void draw(Application& app) {
        const float search = std::floor(0.3F * share_of_row(1));
        segments({"Objects", "Lamps", "Materials"}, group_, search + ImGui::GetStyle().ItemSpacing.x);
        ImGui::SameLine();
        ImGui::SetNextItemWidth(share_of_row(1));
        text_box("##filter", "Find", filter_);
        const auto wanted = std::tuple(app.contents_version(), group_, filter_);
        if (std::exchange(listed_, wanted) != wanted)
            rows_ = list_items(app.document->shot.scene, static_cast<ItemGroup>(group_), filter_);

        const float height = std::max(em(5), std::floor(0.27F * ImGui::GetWindowHeight()));
        ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::well);
        ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.5), em(0.4)});
        ImGui::BeginChild("outliner", {0, height}, true);
        ImGui::PopStyleVar();
        if (std::exchange(revealed_, app.selection.item) != app.selection.item) reveal(app.selection.item);
        draw_rows(app);
        ImGui::EndChild();
        ImGui::PopStyleColor();
    }

private:
    void reveal(std::optional<Item> item) const {
        const auto row = std::ranges::find(rows_, item, &ItemRow::item);
        if (row == rows_.end()) return;
        const float line = ImGui::GetTextLineHeightWithSpacing();
        ImGui::SetScrollY(static_cast<float>(row - rows_.begin()) * line - ImGui::GetWindowHeight() / 2 +
                          line);
    }

    void draw_rows(Application& app) {
        constexpr int deepest = 8;
        const Scene& scene = app.document->shot.scene;
        if (rows_.empty())
            text(filter_.empty() ? "There are none" : "Nothing has that in its name", colour::dim);
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(rows_.size()), ImGui::GetTextLineHeightWithSpacing());
        while (clipper.Step()) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
                const auto [item, depth] = rows_[row];
                const bool hidden = item.kind == Item::Kind::Node &&
                                    !scene.models[item.index].model->nodes[item.part].visible;
                const ImU32 ink = item == app.selection.item ? colour::accent
                                  : hidden                   ? colour::dim
                                                             : colour::text;
                if (!entry(name_of(scene, item), item == app.selection.item, ink,
                           em(0.8) * std::min(depth, deepest)))
                    continue;
                app.selection.select(revealed_ = item);
                if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) app.editor.frame_selection();
            }
        }
    }

    int group_ = 0;
    std::string filter_;
    std::vector<ItemRow> rows_;
    std::tuple<std::uint64_t, int, std::string> listed_;
    std::optional<Item> revealed_;
};

}  // namespace

void draw_objects_tab(Application& app) {
    static Outliner outliner;
    outliner.draw(app);
    if (!app.selection.item)
        return wrapped("Click something in the picture or in the list to move it and edit it.");
    ImGui::BeginChild("properties");
    // So that a number that is being typed does not go to whatever is selected next.
    const Item item = *app.selection.item;
    ImGui::PushID(fmt::format("{} {} {}", static_cast<int>(item.kind), item.index, item.part).c_str());
    draw_properties(app, item);
    ImGui::PopID();
    ImGui::EndChild();
}

}  // namespace equilux::gui
