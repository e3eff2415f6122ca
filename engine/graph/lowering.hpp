#pragma once

#include "engine/graph/steps.hpp"

namespace equilux {

/// Turns a graph's nodes into steps, as they are asked for.
class Lowering {
public:
    /// In `order`, each node comes after those that it reads.
    Lowering(const ShaderGraph& graph, std::span<const int> order, Steps& steps, int stage)
        : graph_(graph), order_(order), steps_(steps), stage_(stage) {}

    /// As an input of that kind reads it, `shift` of the point's steps away.
    Operand value_of(NodeOutput link, SocketKind kind, Float2 shift = {});
    /// Those that an output is the sum of, each with the weight that the mixes above it give it.
    std::vector<Step> closures(NodeOutput output);
    /// The normal that the displacement would give the surface.
    Operand bumped_normal();

    /// Adds a step of this stage, and returns its outputs.
    std::vector<Operand> add(Step step);

private:
    using Place = std::pair<int, Float2>;  // a node, and its shift

    /// Its links' nodes must be lowered.
    Step step_for(const Place& place);
    Operand input_of(const Place& place, std::size_t input);
    Operand converted(NodeOutput link, SocketKind kind, Float2 shift);
    Operand read_from_point(SocketKind kind, Float2 shift);
    std::vector<Place> sources_of(const Place& place) const;
    void lower(std::vector<Place> places);

    const ShaderGraph& graph_;
    std::span<const int> order_;
    Steps& steps_;
    int stage_;
    std::map<Place, std::vector<Operand>> outputs_;
};

}  // namespace equilux
