#pragma once

// A graph on its way to a program: nodes whose constants are folded, with every conversion and default
// written out, and none twice.

#include <functional>
#include <map>

#include "engine/graph/compiler.hpp"
#include "kernels/graph/layout.h"

namespace equilux {

/// An output of a step, or a constant.
struct Operand {
    int step = -1;
    int output = 0;
    Float3 constant{};

    static Operand number(float value) { return {.constant{value, value, value}}; }
    bool is_constant() const { return step < 0; }
    bool is(float value) const { return *this == number(value); }
    friend auto operator<=>(const Operand&, const Operand&) = default;
};

struct Step {
    const NodeType* type = nullptr;
    std::vector<Operand> inputs;
    const GraphNode* source = nullptr;  ///< Only if that has a table, an attribute or an image.
    Float2 shift{};                     ///< As in kernel::Instruction.
    int stage = 0;                      ///< The point may change between stages, so they share no step.

    /// With the defaults of the inputs that are not named.
    static Step of(std::string_view type,
                   std::initializer_list<std::pair<std::string_view, Operand>> inputs = {});
    const Operand& operator[](std::string_view name) const { return inputs.at(type->input(name)); }
    Operand& operator[](std::string_view name) { return inputs.at(type->input(name)); }
    friend auto operator<=>(const Step&, const Step&) = default;
};

/// Each comes after those that it reads.
class Steps {
public:
    /// Returns its outputs. Throws InputError past graph_step_limit.
    std::vector<Operand> add(const Step& step);

    const Step& operator[](std::size_t index) const { return *steps_[index]; }
    std::size_t size() const { return steps_.size(); }
    /// The length of the longest chain of steps that ends in it.
    int height(const Operand& operand) const { return operand.is_constant() ? 0 : heights_[operand.step]; }
    /// Whether any of these steps is of one of the types, or reads one.
    bool reads(std::span<const Step> roots, std::initializer_list<std::string_view> types) const;
    /// Whether they need one of these outputs of a step of that type.
    bool reads_output(std::span<const Step> roots, std::string_view type,
                      std::initializer_list<std::string_view> outputs) const;

private:
    bool any_needed(std::span<const Step> roots, const std::function<bool(const Step&)>& matches) const;

    std::map<Step, int> numbers_;
    std::vector<const Step*> steps_;
    std::vector<int> heights_;
};

/// The roots in their order, each after the steps that it needs. Those that only one closure needs are
/// skipped where it has no weight. Throws InputError if there are too few registers.
GraphProgram assemble(kernel::ProgramHeader header, const Steps& steps, std::span<const Step> roots);

/// The outputs of a pure step whose inputs are constants.
std::vector<Operand> fold(const Step& step);

}  // namespace equilux
