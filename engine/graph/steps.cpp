#include "engine/graph/steps.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"

namespace equilux {

Step Step::of(std::string_view type, std::initializer_list<std::pair<std::string_view, Operand>> inputs) {
    Step step{&node_type(type)};
    for (const SocketType& socket : step.type->inputs) step.inputs.push_back({.constant = socket.usual});
    for (const auto& [name, operand] : inputs) step[name] = operand;
    return step;
}

std::vector<Operand> Steps::add(const Step& step) {
    if (step.type->is_pure && std::ranges::all_of(step.inputs, &Operand::is_constant)) return fold(step);
    const auto [entry, is_new] = numbers_.emplace(step, static_cast<int>(steps_.size()));
    if (is_new) {
        if (steps_.size() == graph_step_limit)
            throw InputError(fmt::format("it takes more than the limit of {} steps", graph_step_limit));
        int highest = 0;
        for (const Operand& input : step.inputs) highest = std::max(highest, height(input));
        steps_.push_back(&entry->first);
        heights_.push_back(highest + 1);
    }
    std::vector<Operand> outputs;
    while (outputs.size() < step.type->outputs.size())
        outputs.push_back({entry->second, static_cast<int>(outputs.size())});
    return outputs;
}

bool Steps::reads(std::span<const Step> roots, std::initializer_list<std::string_view> types) const {
    return any_needed(roots,
                      [&](const Step& step) { return std::ranges::count(types, step.type->name) > 0; });
}

bool Steps::reads_output(std::span<const Step> roots, std::string_view type,
                         std::initializer_list<std::string_view> outputs) const {
    const auto is_one = [&](const Operand& input) {
        if (input.is_constant()) return false;
        const NodeType& source = *steps_[input.step]->type;
        return source.name == type && std::ranges::count(outputs, source.outputs[input.output].name) > 0;
    };
    return any_needed(roots, [&](const Step& step) { return std::ranges::any_of(step.inputs, is_one); });
}

bool Steps::any_needed(std::span<const Step> roots, const std::function<bool(const Step&)>& matches) const {
    std::vector<bool> is_read(size());
    const auto visit = [&](const Step& step) {
        for (const Operand& input : step.inputs) {
            if (!input.is_constant()) is_read[input.step] = true;
        }
        return matches(step);
    };
    if (std::ranges::any_of(roots, visit)) return true;
    for (std::size_t index = size(); index-- > 0;) {
        if (is_read[index] && visit(*steps_[index])) return true;
    }
    return false;
}

}  // namespace equilux
