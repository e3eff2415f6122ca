#include "app/gui/theme.hpp"

#include <array>
#include <cmath>
#include <initializer_list>
#include <string_view>

namespace equilux::embedded {
extern const std::string_view regular_font, medium_font;
}

namespace equilux::gui {

namespace {

void add_font(std::string_view file, float size) {
    // Latin, Greek and Cyrillic, for file names; and punctuation.
    static constexpr ImWchar letters[] = {0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2026, 0};
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    config.RasterizerMultiply = 1.15F;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()),
                                               std::round(size), &config, letters);
}

void set_colours(ImGuiStyle& style) {
    const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
        for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    set(colour::text, {ImGuiCol_Text});
    set(colour::dim, {ImGuiCol_TextDisabled});
    set(colour::panel, {ImGuiCol_WindowBg});
    set(colour::card, {ImGuiCol_PopupBg});
    set(colour::well, {ImGuiCol_FrameBg});
    set(colour::line, {ImGuiCol_ScrollbarGrab});
    set(colour::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    set(colour::faded(colour::accent, 80), {ImGuiCol_TextSelectedBg});
    set(IM_COL32(52, 56, 67, 255), {ImGuiCol_Border, ImGuiCol_Button, ImGuiCol_Header});
    set(IM_COL32(68, 73, 87, 255), {ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
    set(IM_COL32(84, 90, 107, 255), {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive});
    set(IM_COL32(44, 48, 58, 255), {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive});
    set(IM_COL32(0, 0, 0, 140), {ImGuiCol_ModalWindowDimBg});
    set(0, {ImGuiCol_ScrollbarBg});
}

}  // namespace

ImU32 colour::of_device(std::size_t worker) {
    constexpr std::array palette{IM_COL32(86, 164, 255, 255), IM_COL32(255, 150, 70, 255),
                                 IM_COL32(70, 205, 160, 255), IM_COL32(232, 120, 200, 255),
                                 IM_COL32(232, 216, 88, 255), IM_COL32(160, 135, 255, 255),
                                 IM_COL32(96, 216, 232, 255), IM_COL32(240, 100, 100, 255)};
    return palette[worker % palette.size()];
}

ImFont* font(Font which) {
    return ImGui::GetIO().Fonts->Fonts[static_cast<int>(which)];
}

float em(float count) {
    return std::round(count * font(Font::Regular)->FontSize);
}

void apply_theme(float scale) {
    ImGui::GetIO().Fonts->Clear();
    add_font(embedded::regular_font, font_size * scale);
    add_font(embedded::regular_font, 14 * scale);
    add_font(embedded::medium_font, font_size * scale);
    add_font(embedded::medium_font, 25 * scale);

    ImGuiStyle style;
    style.WindowPadding = {14, 12};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.ItemInnerSpacing = {6, 4};
    style.FrameRounding = style.GrabRounding = 4;
    style.PopupRounding = style.ChildRounding = 6;
    style.WindowBorderSize = 0;
    style.FrameBorderSize = 1;
    style.ScrollbarSize = 11;
    style.DisabledAlpha = 0.4F;
    style.ScaleAllSizes(scale);
    set_colours(style);
    ImGui::GetStyle() = style;
}

}  // namespace equilux::gui
