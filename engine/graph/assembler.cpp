// Orders steps, gives their outputs registers, and writes the rows that kernels/graph/layout.h describes.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/graph/machine.hpp"
#include "engine/graph/steps.hpp"

namespace equilux {

namespace {

using OutputRegisters = std::array<std::uint8_t, sizeof(Float4)>;

Float4 header_row(int operation, std::size_t rows, std::uint32_t attribute = 0, Float2 shift = {}) {
    return std::bit_cast<Float4>(
        kernel::Instruction{static_cast<kernel::uint>(operation | rows << 8), attribute, shift[0], shift[1]});
}

Float4 operand_row(const Operand& operand, std::span<const OutputRegisters> registers) {
    if (operand.is_constant()) return {operand.constant[0], operand.constant[1], operand.constant[2], -1};
    return {0, 0, 0, static_cast<float>(registers[operand.step][operand.output])};
}

Texture texture_of(const Step& step) {
    constexpr std::array filters{TextureFilter::Bilinear, TextureFilter::Nearest, TextureFilter::Cubic,
                                 TextureFilter::Cubic};
    constexpr std::array wraps{Wrap::Repeat, Wrap::Clamp, Wrap::Clip, Wrap::Mirror};
    const Wrap wrap = wraps.at(static_cast<std::size_t>(step["extension"].constant[0]));
    return {.wrap_u = wrap,
            .wrap_v = step.type->name == "environment" ? Wrap::Clamp : wrap,
            .filter = filters.at(static_cast<std::size_t>(step["interpolation"].constant[0]))};
}

void write_step(const Step& step, std::span<const OutputRegisters> registers, OutputRegisters outputs,
                GraphProgram& program) {
    std::vector<Float4>& rows = program.rows;
    const std::size_t start = rows.size();
    rows.emplace_back();
    for (const Operand& input : step.inputs) rows.push_back(operand_row(input, registers));
    rows.push_back(std::bit_cast<Float4>(outputs));
    const GraphNode* source = step.source;
    if (source != nullptr && source->image) {
        program.images.push_back(
            {rows.size(), texture_of(step), source->image.get(), step["colour_space"].is(0)});
        rows.resize(rows.size() + sizeof(kernel::Texture) / sizeof(Float4));
    } else if (source != nullptr) {
        rows.insert(rows.end(), source->table.begin(), source->table.end());
    }
    if (rows.size() > 8 * graph_table_limit) throw InputError("its tables are read by too many bumps");
    const bool is_named = source != nullptr && !source->attribute.empty();
    rows[start] = header_row(step.type->operation, rows.size() - start,
                             is_named ? attribute_id(source->attribute) : 0, step.shift);
}

/// One entry of a program.
struct Turn {
    const Step* step;
    int index = -1;        // among the steps; a root has none
    bool is_skip = false;  // to just past that root, if it has no weight
};

class Scheduler {
public:
    Scheduler(const Steps& steps, std::span<const Step> roots)
        : steps_(steps), owners_(steps.size(), unread), is_placed_(steps.size()), is_entered_(steps.size()) {
        for (const Step& root : roots) {
            for (const Operand& input : root.inputs)
                note_reader(input, may_be_skipped(root) ? &root - roots.data() : shared);
            if (may_be_skipped(root)) note_reader(root["weight"], shared);
        }
        for (std::size_t index = steps.size(); index-- > 0;) {
            if (owners_[index] == unread) continue;
            for (const Operand& input : steps[index].inputs) note_reader(input, owners_[index]);
        }
        for (const Step& root : roots) {
            if (may_be_skipped(root)) {
                place_inputs(root, true);
                turns.push_back({.step = &root, .is_skip = true});
            }
            place_inputs(root, false);
            turns.push_back({&root});
        }
    }

    std::vector<Turn> turns;

private:
    static constexpr std::ptrdiff_t unread = -1, shared = -2;

    static bool may_be_skipped(const Step& root) {
        return root.type->is_closure() && !root["weight"].is_constant();
    }

    void note_reader(const Operand& operand, std::ptrdiff_t owner) {
        if (operand.is_constant()) return;
        std::ptrdiff_t& known = owners_[operand.step];
        known = known == unread || known == owner ? owner : shared;
    }

    /// The highest input goes first, which keeps few registers waiting (Sethi and Ullman 1970).
    void place_inputs(const Step& root, bool only_shared) {
        std::vector<std::pair<int, bool>> stack;  // a step, and whether its inputs are placed
        const auto push_inputs = [&](const Step& step) {
            std::vector<Operand> inputs = step.inputs;
            std::ranges::stable_sort(inputs, {}, [&](const Operand& input) { return steps_.height(input); });
            for (const Operand& input : inputs) {
                if (!input.is_constant()) stack.emplace_back(input.step, false);
            }
        };
        for (push_inputs(root); !stack.empty();) {
            const auto [index, is_ready] = stack.back();
            stack.pop_back();
            const bool is_passed = only_shared && owners_[index] != shared;
            if (is_placed_[index] || (is_passed && is_entered_[index])) continue;
            if (is_ready) {
                is_placed_[index] = true;
                turns.push_back({&steps_[index], index});
                continue;
            }
            is_entered_[index] = true;
            if (!is_passed) stack.emplace_back(index, true);
            push_inputs(steps_[index]);
        }
    }

    const Steps& steps_;
    std::vector<std::ptrdiff_t> owners_;  // the one root that reads each step
    std::vector<bool> is_placed_, is_entered_;
};

OutputRegisters no_registers() {
    OutputRegisters none;
    none.fill(kernel::NO_REGISTER);
    return none;
}

}  // namespace

GraphProgram assemble(kernel::ProgramHeader header, const Steps& steps, std::span<const Step> roots) {
    const std::vector<Turn> turns = Scheduler(steps, roots).turns;
    std::map<Operand, const Turn*> last_readers;
    for (const Turn& turn : turns) {
        for (const Operand& input : turn.step->inputs) last_readers[input] = &turn;
    }
    std::vector registers(steps.size(), no_registers());
    std::array<bool, kernel::GRAPH_REGISTERS> is_taken{};
    GraphProgram program{.rows{std::bit_cast<Float4>(header)}};
    std::size_t skip = 0;
    for (const Turn& turn : turns) {
        if (turn.is_skip) {
            skip = program.rows.size();
            program.rows.insert(program.rows.end(), {{}, operand_row((*turn.step)["weight"], registers)});
            continue;
        }
        // A node reads all its inputs before it writes.
        for (const Operand& input : turn.step->inputs) {
            if (!input.is_constant() && last_readers[input] == &turn)
                is_taken[registers[input.step][input.output]] = false;
        }
        for (int output = 0; turn.index >= 0 && output < std::ssize(turn.step->type->outputs); ++output) {
            if (!last_readers.contains({turn.index, output})) continue;
            const std::size_t free = std::ranges::find(is_taken, false) - is_taken.begin();
            if (free == is_taken.size())
                throw InputError(
                    fmt::format("it needs more than the limit of {} values at once", is_taken.size()));
            is_taken[free] = true;
            registers[turn.index][output] = static_cast<std::uint8_t>(free);
        }
        write_step(*turn.step, registers, turn.index >= 0 ? registers[turn.index] : no_registers(), program);
        if (turn.index >= 0 || skip == 0) continue;
        program.rows[skip] = header_row(kernel::OPERATION_SKIP, program.rows.size() - skip);
        skip = 0;
    }
    program.rows.push_back(header_row(kernel::OPERATION_END, 1));
    return program;
}

std::vector<Operand> fold(const Step& step) {
    OutputRegisters outputs;
    std::iota(outputs.begin(), outputs.end(), 0);
    GraphProgram program;
    write_step(step, {}, outputs, program);
    program.rows.push_back(header_row(kernel::OPERATION_END, 1));
    std::vector<kernel::float4> rows(program.rows.size());
    std::ranges::transform(program.rows, rows.begin(),
                           [](const Float4& row) { return std::bit_cast<kernel::float4>(row); });
    std::array<kernel::float4, outputs.size()> registers{};
    kernel::run_program(rows.data(), nullptr, registers.data(), nullptr);
    std::vector<Operand> values;
    const auto finite = [](float value) { return std::isfinite(value) ? value : 0; };
    for (const kernel::float4& value : std::span(registers).first(step.type->outputs.size()))
        values.push_back({.constant{finite(value.x), finite(value.y), finite(value.z)}});
    return values;
}

}  // namespace equilux
