#include "engine/graph/lowering.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "engine/base/error.hpp"

namespace equilux {

namespace {

constexpr float usual_filter_width = 0.1F;

bool reads_shift(const NodeType& type) {
    return type.name == "texture_coordinate" || type.name == "geometry" || type.name == "attribute" ||
           type.name == "wireframe";
}

float filter_width_of(const GraphNode& bump) {
    const NodeInput& width = bump.inputs[bump.type->input("filter_width")];
    return width.value ? (*width.value)[0] : usual_filter_width;
}

std::array<Float2, 2> beside(Float2 shift, float width) {
    return {{{shift[0] + width, shift[1]}, {shift[0], shift[1] + width}}};
}

/// The link that a bump reads beside the point too, if the node is one.
NodeOutput height_of(const GraphNode& node) {
    return node.type->name == "bump" ? node.inputs[node.type->input("height")].link : NodeOutput{};
}

/// A tangent is costly, and matters only to anisotropy.
void drop_idle_tangent(Step& closure) {
    for (const std::string_view name : {"anisotropic", "anisotropy"}) {
        if (closure.type->input("tangent") >= 0 && closure.type->input(name) >= 0 && closure[name].is(0))
            closure["tangent"] = {};
    }
}

}  // namespace

std::vector<Operand> Lowering::add(Step step) {
    step.stage = step.type->is_pure ? 0 : stage_;
    if (!reads_shift(*step.type)) step.shift = {};
    return steps_.add(step);
}

Operand Lowering::value_of(NodeOutput link, SocketKind kind, Float2 shift) {
    lower({{link.node, shift}});
    return converted(link, kind, shift);
}

Operand Lowering::converted(NodeOutput link, SocketKind kind, Float2 shift) {
    const Operand value = outputs_.at({link.node, shift})[link.output];
    const SocketKind given = graph_.nodes[link.node].type->outputs[link.output].kind;
    if (kind != SocketKind::Number || given == SocketKind::Number) return value;
    return add(given == SocketKind::Colour ? Step::of("luminance", {{"colour", value}})
                                           : Step::of("average", {{"vector", value}}))[0];
}

Operand Lowering::read_from_point(SocketKind kind, Float2 shift) {
    const auto output = [&](std::string_view type, std::string_view name, Float2 where) {
        Step step = Step::of(type);
        step.shift = where;
        return add(step).at(step.type->output(name));
    };
    switch (kind) {
        case SocketKind::Generated:
            return output("texture_coordinate", "generated", shift);
        case SocketKind::Uv:
            return output("texture_coordinate", "uv", shift);
        case SocketKind::Position:
            return output("geometry", "position", shift);
        case SocketKind::Normal:
            return output("geometry", "normal", {});
        case SocketKind::Tangent:
            return output("geometry", "tangent", {});
        default:
            // A lamp's profile goes by the direction in the lamp's own space.
            return add(Step::of("vector_transform", {{"vector", output("geometry", "incoming", {})},
                                                     {"vector_type", Operand::number(2)}}))[0];
    }
}

Operand Lowering::input_of(const Place& place, std::size_t input) {
    const GraphNode& node = graph_.nodes[place.first];
    const SocketType& socket = node.type->inputs[input];
    const auto& [link, value] = node.inputs[input];
    if (link) return converted(link, socket.kind, place.second);
    if (!value && socket.kind >= SocketKind::Generated) return read_from_point(socket.kind, place.second);
    return {.constant = value.value_or(socket.usual)};
}

Step Lowering::step_for(const Place& place) {
    const GraphNode& node = graph_.nodes[place.first];
    const bool has_data = node.image || !node.table.empty() || !node.attribute.empty();
    Step step{.type = node.type, .source = has_data ? &node : nullptr, .shift = place.second};
    for (std::size_t input = 0; input < node.inputs.size(); ++input)
        step.inputs.push_back(input_of(place, input));
    if (node.type->name != "bump") return step;
    const float width = filter_width_of(node);
    step["filter_width"] = Operand::number(width);
    step["first_height"] = step["second_height"] = step["height"];
    if (const NodeOutput height = height_of(node)) {
        step["first_height"] = converted(height, SocketKind::Number, beside(place.second, width)[0]);
        step["second_height"] = converted(height, SocketKind::Number, beside(place.second, width)[1]);
    }
    return step;
}

std::vector<Lowering::Place> Lowering::sources_of(const Place& place) const {
    const GraphNode& node = graph_.nodes[place.first];
    std::vector<Place> sources;
    for (const NodeInput& input : node.inputs) {
        if (input.link) sources.emplace_back(input.link.node, place.second);
    }
    if (const NodeOutput height = height_of(node)) {
        for (const Float2 shift : beside(place.second, filter_width_of(node)))
            sources.emplace_back(height.node, shift);
    }
    return sources;
}

/// With a stack of its own, since a chain of nodes may be thousands long.
void Lowering::lower(std::vector<Place> places) {
    while (!places.empty()) {
        const Place place = places.back();
        const std::size_t waiting = places.size();
        if (!outputs_.contains(place)) {
            for (const Place& source : sources_of(place)) {
                if (!outputs_.contains(source)) places.push_back(source);
            }
            if (places.size() > waiting) continue;
            if (outputs_.size() > 4 * graph_step_limit)
                throw InputError(
                    fmt::format("its bumps take more than the limit of {} steps", graph_step_limit));
            outputs_[place] = add(step_for(place));
        }
        places.pop_back();
    }
}

std::vector<Step> Lowering::closures(NodeOutput output) {
    std::vector<Step> found;
    std::vector<Operand> weights(graph_.nodes.size());
    const auto give = [&](NodeOutput link, const Operand& weight) {
        if (!link || weight.is(0)) return;
        if (!graph_.nodes[link.node].type->is_shader()) {
            found.push_back(
                Step::of("emission", {{"weight", weight}, {"colour", value_of(link, SocketKind::Colour)}}));
            return;
        }
        Operand& sum = weights[link.node];
        sum = sum.is(0) ? weight : add(Step::of("add_weights", {{"first", sum}, {"second", weight}}))[0];
    };
    give(output, Operand::number(1));
    for (const int index : std::views::reverse(order_)) {
        const GraphNode& node = graph_.nodes[index];
        const Operand weight = weights[index];
        if (weight.is(0)) continue;
        if (node.type->is_closure()) {
            lower(sources_of({index, {}}));
            Step& closure = found.emplace_back(step_for({index, {}}));
            closure["weight"] = weight;
            drop_idle_tangent(closure);
            continue;
        }
        std::vector shares{weight, weight};
        if (node.type->name == "mix_shader") {
            if (const NodeOutput link = node.inputs[0].link) lower({{link.node, {}}});
            const Operand fac = input_of({index, {}}, 0);
            shares = add(Step::of("share_weight", {{"weight", weight}, {"fac", fac}}));
            if (fac.is_constant() && fac.constant[0] <= 0) shares = {weight, {}};
            if (fac.is_constant() && fac.constant[0] >= 1) shares = {{}, weight};
        }
        give(node.inputs[node.type->input("shader")].link, shares[0]);
        give(node.inputs[node.type->input("shader2")].link, shares[1]);
    }
    // Those near the top of a long chain of mixes go first, or their weights would wait in registers.
    std::ranges::stable_sort(found, {},
                             [&](const Step& closure) { return steps_.height(closure["weight"]); });
    return found;
}

Operand Lowering::bumped_normal() {
    const auto height_at = [&](Float2 shift) {
        return add(Step::of("height",
                            {{"displacement", value_of(graph_.displacement, SocketKind::Vector, shift)}}))[0];
    };
    const auto [first, second] = beside({}, usual_filter_width);
    return add(Step::of("bump", {{"distance", Operand::number(1)},
                                 {"normal", read_from_point(SocketKind::Normal, {})},
                                 {"height", height_at({})},
                                 {"first_height", height_at(first)},
                                 {"second_height", height_at(second)}}))[0];
}

}  // namespace equilux
