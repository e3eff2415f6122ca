// The constants of a shader graph, node by node.

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "app/gui/form_rows.hpp"
#include "app/gui/interface.hpp"
#include "engine/graph/edits.hpp"

namespace equilux::gui {

namespace {

bool mode_row(const std::string& name, const SocketType& socket, float& value) {
    std::string choices;
    for (const std::string& word : socket.words) choices.append(label_for(word)).push_back('\0');
    int choice = static_cast<int>(value);
    label(name);
    ImGui::PushID(name.c_str());
    const bool changed = socket.words.front() == "false" ? segments({"No", "Yes"}, choice)
                                                         : ImGui::Combo("##mode", &choice, choices.c_str());
    ImGui::PopID();
    value = static_cast<float>(choice);
    return changed;
}

/// Returns the new values, or none if the user changed nothing.
std::vector<float> constant_row(const SocketType& socket, Float3 value) {
    const std::string name = label_for(socket.name);
    if (socket.kind == SocketKind::Number) {
        const double speed = 0.003 * std::max(std::abs(value[0]), 1.0F);
        const bool changed = socket.is_mode() ? mode_row(name, socket, value[0])
                                              : number_row(name.c_str(), value[0], speed, -largest_magnitude,
                                                           largest_magnitude);
        return changed ? std::vector{value[0]} : std::vector<float>{};
    }
    if (socket.kind == SocketKind::Colour) {
        Rgb colour{value[0], value[1], value[2]};
        return colour_row(name.c_str(), colour, true) ? std::vector{colour.r, colour.g, colour.b}
                                                      : std::vector<float>{};
    }
    Vec3 vector = to_vec3(value);
    if (!point_row(name.c_str(), vector, 0.003, "%.4g")) return {};
    value = to_float3(vector);
    return {value.begin(), value.end()};
}

}  // namespace

bool draw_graph(Application& app, std::shared_ptr<const ShaderGraph>& graph) {
    const std::shared_ptr<const ShaderGraph> shown = graph;
    for (std::size_t index = 0; index < shown->nodes.size(); ++index) {
        const GraphNode& node = shown->nodes[index];
        std::vector<std::size_t> constants;
        for (std::size_t input = 0; input < node.inputs.size(); ++input) {
            if (is_constant(node, input)) constants.push_back(input);
        }
        if (constants.empty()) continue;
        ImGui::PushID(static_cast<int>(index));
        const bool is_output =
            std::cmp_equal(shown->surface.node, index) || std::cmp_equal(shown->volume.node, index);
        const ImGuiTreeNodeFlags flags = ImGuiTreeNodeFlags_NoTreePushOnOpen |
                                         ImGuiTreeNodeFlags_SpanAvailWidth |
                                         (is_output ? ImGuiTreeNodeFlags_DefaultOpen : 0);
        const std::string title = fmt::format("{}  ({})", node.name, node.type->name);
        if (!ImGui::TreeNodeEx("node", flags, "%s", title.c_str())) constants.clear();
        for (const std::size_t input : constants) {
            const std::vector<float> values =
                constant_row(node.type->inputs[input], constant_of(node, input));
            try {
                if (!values.empty()) graph = with_constant(shown, {index, input}, values);
            } catch (const InputError& error) {
                app.editor.refusal = error.what();
            }
        }
        ImGui::PopID();
    }
    return graph != shown;
}

}  // namespace equilux::gui
