#include "app/gui/widgets.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

namespace {

constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove;

float card_padding = 0;

float room() {
    return ImGui::GetContentRegionAvail().x - card_padding;
}

}  // namespace

void text(std::string_view words, ImU32 colour, Font which) {
    ImGui::PushFont(font(which));
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(std::string(words).c_str());
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

void wrapped(std::string_view words, ImU32 colour, Font which) {
    if (words.empty()) return;
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + room());
    text(words, colour, which);
    ImGui::PopTextWrapPos();
}

float width_of(std::string_view words, Font which) {
    const ImFont* face = font(which);
    return face->CalcTextSizeA(face->FontSize, FLT_MAX, 0, words.data(), words.data() + words.size()).x;
}

void shortened(const std::string& words, float width, ImU32 colour, Font which) {
    std::string line = words;
    std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
    if (width_of(line, which) <= width) return text(line, colour, which);
    const char* end = line.c_str();
    const float limit = std::max(0.0F, width - width_of("…", which));
    font(which)->CalcTextSizeA(font(which)->FontSize, limit, 0, line.c_str(), nullptr, &end);
    text(std::string(line.c_str(), end) + "…", colour, which);
    tooltip(line);
}

void centred(const std::string& words, ImVec2 place, ImU32 colour, Font which) {
    place.x -= width_of(words, which) / 2;
    ImGui::GetWindowDrawList()->AddText(font(which), font(which)->FontSize, place, colour, words.c_str());
}

void tooltip(std::string_view words) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive()) return;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.6), em(0.4)});
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(22));
    text(words, colour::text, Font::Small);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
    ImGui::PopStyleVar();
}

void heading(std::string_view words) {
    if (ImGui::GetCursorPosY() > em(1)) ImGui::Dummy({0, em(0.2)});
    text(words, colour::text, Font::Medium);
}

void label(std::string_view words, float spare) {
    const float start = ImGui::GetCursorPosX();
    ImGui::AlignTextToFramePadding();
    text(words, colour::dim);
    // A long label takes room from its item, or a line of its own if there are several items.
    const bool is_long = width_of(words) > em(5.9), above = is_long && spare > 0;
    if (!above) ImGui::SameLine();
    ImGui::SetCursorPosX(start + em(is_long && !above ? 11.5 : 6.2));
    ImGui::SetNextItemWidth(room() - spare);
}

float share_of_row(int count) {
    return std::floor((room() - ImGui::GetStyle().ItemSpacing.x * (count - 1)) / count);
}

bool segments(std::initializer_list<const char*> names, int& chosen, float spare) {
    const float gap = em(0.12), count = names.size();
    float padding = room() - spare - gap * (count - 1), widest = 0;
    for (const char* name : names) widest = std::max(widest, width_of(name));
    // They are equally wide, unless that would cut a name short.
    const bool equal = widest + em(0.8) <= padding / count;
    for (const char* name : names) padding -= equal ? widest : width_of(name);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
    const int before = chosen;
    int index = 0;
    for (const char* name : names) {
        if (index > 0) ImGui::SameLine(0, gap);
        ImGui::PushStyleColor(ImGuiCol_Button, index == before ? colour::line : colour::well);
        ImGui::PushStyleColor(ImGuiCol_Text, index == before ? colour::accent : colour::dim);
        if (ImGui::Button(name, {(equal ? widest : width_of(name)) + padding / count, 0})) chosen = index;
        ImGui::PopStyleColor(2);
        ++index;
    }
    ImGui::PopStyleVar();
    return chosen != before;
}

bool entry(const std::string& words, bool selected, ImU32 colour, float indent) {
    const float left = ImGui::GetCursorPosX();
    ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
    const bool clicked = ImGui::Selectable("##entry", selected, ImGuiSelectableFlags_AllowDoubleClick);
    ImGui::PopID();
    ImGui::SameLine(left + indent);
    shortened(words, room(), colour);
    return clicked;
}

bool begin_choices(const char* id, float left) {
    ImGui::SameLine(left, 0);
    return ImGui::BeginCombo(
        id, nullptr,
        ImGuiComboFlags_NoPreview | ImGuiComboFlags_PopupAlignLeft | ImGuiComboFlags_HeightLarge);
}

bool text_box(const char* id, const std::string& hint, std::string& value, ImGuiInputTextFlags flags) {
    constexpr std::size_t longest_path = 4096;
    value.resize(longest_path);
    const bool result = ImGui::InputTextWithHint(id, hint.c_str(), value.data(), value.size() + 1,
                                                 flags | ImGuiInputTextFlags_AutoSelectAll);
    value.resize(std::char_traits<char>::length(value.c_str()));
    return result;
}

void offer(const std::string& value, std::string& error,
           const std::function<void(const std::string&)>& accept) {
    error.clear();
    try {
        accept(value);
    } catch (const InputError& refusal) {
        error = refusal.what();
    }
}

void field(const char* id, const std::string& value, const std::string& hint, std::string& error,
           const std::function<void(const std::string&)>& accept) {
    static std::map<ImGuiID, std::string> drafts;
    std::string& typed = drafts[ImGui::GetID(id)];
    std::string shown = value;
    if (text_box(id, hint, shown) || ImGui::IsItemActive()) typed = shown;
    if (!ImGui::IsItemDeactivatedAfterEdit()) return;
    typed != value ? offer(typed, error, accept) : error.clear();
}

bool numbers(const char* id, std::span<double> values, double speed, double least, double most,
             const char* format) {
    if (speed == 0) speed = std::max(0.005 * std::abs(values[0]), values[0] == 0 ? 1e-5 : 0);
    const std::vector<double> before(values.begin(), values.end());
    const bool changed = ImGui::DragScalarN(
        id, ImGuiDataType_Double, values.data(), static_cast<int>(values.size()), static_cast<float>(speed),
        &least, &most, format, ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat);
    for (std::size_t i = 0; i < values.size() && ImGui::IsMouseDown(ImGuiMouseButton_Left); ++i) {
        if (values[i] != before[i]) values[i] = std::clamp(rounded(values[i], speed), least, most);
    }
    return changed;
}

bool number(const char* id, double& value, double speed, double least, double most, const char* format) {
    return numbers(id, {&value, 1}, speed, least, most, format);
}

bool number(const char* id, float& value, double speed, double least, double most) {
    double wide = value;
    const bool changed = number(id, wide, speed, least, most, "%.4g");
    value = static_cast<float>(wide);
    return changed;
}

bool slider(const char* id, float& value, float most, const std::string& caption, ImU32 colour) {
    const ImVec2 corner = ImGui::GetCursorScreenPos(), size{ImGui::CalcItemWidth(), ImGui::GetFrameHeight()};
    ImGui::InvisibleButton(id, size);
    const float before = value;
    if (ImGui::IsItemActive())
        value = most * std::clamp((ImGui::GetMousePos().x - corner.x) / size.x, 0.0F, 1.0F);
    const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    const float rounding = ImGui::GetStyle().FrameRounding, filled = most > 0 ? size.x * value / most : 0;
    ImDrawList* draw = ImGui::GetWindowDrawList();
    draw->AddRectFilled(corner, corner + size, ImGui::GetColorU32(colour::well), rounding);
    draw->PushClipRect(corner, corner + ImVec2(filled, size.y), true);
    draw->AddRectFilled(corner, corner + size, ImGui::GetColorU32(colour::faded(colour, lit ? 120 : 90)),
                        rounding);
    draw->PopClipRect();
    draw->AddRect(corner, corner + size, ImGui::GetColorU32(ImGuiCol_Border), rounding);
    centred(caption, corner + ImVec2(size.x / 2, ImGui::GetStyle().FramePadding.y),
            ImGui::GetColorU32(colour::text), Font::Regular);
    return value != before;
}

void edged_lines(std::span<const Segment> lines, ImU32 colour) {
    for (const auto& [ink, width] : {std::pair{colour::shade, 0.25F}, {colour, 0.12F}}) {
        for (const auto& [from, to] : lines) ImGui::GetWindowDrawList()->AddLine(from, to, ink, em(width));
    }
}

void history_plot(std::span<const float> values, float top, ImU32 colour, ImVec2 size) {
    const ImVec2 corner = ImGui::GetCursorScreenPos(), end = corner + size;
    ImGui::Dummy(size);
    ImDrawList* draw = ImGui::GetWindowDrawList();
    draw->AddRectFilled(corner, end, colour::well, em(0.2));
    std::vector<ImVec2> points;
    for (const float value : values) {
        const float x = corner.x + size.x * points.size() / (values.size() - 1);
        points.emplace_back(std::round(x), end.y - 1 - (top > 0 ? 0.85F * size.y * value / top : 0));
    }
    for (std::size_t i = 1; i < points.size(); ++i) {
        draw->AddRectFilled({points[i - 1].x, (points[i - 1].y + points[i].y) / 2}, {points[i].x, end.y},
                            colour::faded(colour, 50));
    }
    draw->AddPolyline(points.data(), static_cast<int>(points.size()), colour, 0, em(1) / 12);
}

void spinner(ImU32 colour) {
    const ImVec2 centre = ImGui::GetCursorScreenPos() + ImVec2(em(0.5), em(0.5));
    ImGui::Dummy({em(), em()});
    const auto angle = static_cast<float>(std::fmod(ImGui::GetTime(), 1) * 6.283);
    ImGui::GetWindowDrawList()->PathArcTo(centre, em(0.42), angle, angle + 4.5F, 20);
    ImGui::GetWindowDrawList()->PathStroke(colour, 0, em(0.13));
}

void card(ImU32 border, const std::function<void()>& contents) {
    ImDrawList* draw = ImGui::GetWindowDrawList();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = room();
    // The box is drawn last, when its height is known, on a layer beneath its contents.
    ImDrawListSplitter layers;
    layers.Split(draw, 2);
    layers.SetCurrentChannel(draw, 1);
    card_padding = em(0.6);
    ImGui::SetCursorScreenPos(corner + ImVec2(card_padding, card_padding));
    ImGui::BeginGroup();
    contents();
    ImGui::EndGroup();
    const ImVec2 end{corner.x + width, ImGui::GetItemRectMax().y + card_padding};
    card_padding = 0;
    layers.SetCurrentChannel(draw, 0);
    draw->AddRectFilled(corner, end, colour::card, em(0.4));
    draw->AddRect(corner, end, border, em(0.4));
    layers.Merge(draw);
    ImGui::SetCursorScreenPos(corner);
    ImGui::Dummy(end - corner);
}

void begin_pane(const char* id, ImVec2 position, ImVec2 size, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(position);
    ImGui::SetNextWindowSize(size);
    ImGui::Begin(id, nullptr,
                 fixed | ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoBackground | flags);
}

void begin_floating(const char* id, ImVec2 position, ImVec2 pivot, ImU32 border) {
    ImGui::SetNextWindowPos(position, ImGuiCond_Always, pivot);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.4));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::PushStyleColor(ImGuiCol_Border, border);
    ImGui::Begin(id, nullptr,
                 fixed | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(2);
}

std::string with_prefix(double value) {
    const char* prefix = "";
    for (const char* larger : {" k", " M", " G", " T"}) {
        if (value < 999.5) break;
        value /= 1000;
        prefix = larger;
    }
    return fmt::format("{:.{}f}{}", value,
                       *prefix == 0 || value >= 99.95 ? 0
                       : value >= 9.995               ? 1
                                                      : 2,
                       prefix);
}

}  // namespace equilux::gui
