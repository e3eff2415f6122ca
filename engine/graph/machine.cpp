#include "engine/graph/machine.hpp"

#include <sstream>

#define EXACT 1
#include "engine/base/text.hpp"
#include "engine/graph/node_types.hpp"
#include "engine/host_kernels/host_lanes.hpp"

namespace equilux::kernel {
namespace {

/// As members, its functions hide the public ones that have their names.
struct Machine {
#define HAS_TRIANGLES 1
#define HAS_TEXTURES 1
#define HAS_DEEP_TEXTURES 1
#define HAS_CURVES 1
#define HAS_HAIR 1
#define HAS_SUBSURFACE 1
#define LIMITS_PATHS 1
#define HAS_LOBE_PASSES 1
#define SPLITS_LOBES 1
#define HAS_VOLUME_GRAPHS 1
#define RECORD_IN(table, name, index) ((table) + (index))
#define __global
    // clang-format off: it would sort them
#include "kernels/math/exact.cl"
#include "kernels/math/vectors.cl"
#include "kernels/math/single_lane.cl"
#include "kernels/math/warp.cl"
#include "kernels/material/filtering.cl"
#include "kernels/graph/graph.cl"
// clang-format on
#undef __global
};

/// From "FADE_LINEAR, FADE_SMOOTH" come "linear" and "smooth".
std::vector<std::string> words_of(const char* constants) {
    std::vector<std::string> words;
    std::istringstream list(constants);
    for (std::string constant; std::getline(list, constant, ',');)
        words.push_back(lower_case(constant.substr(constant.find('_') + 1)));
    return words;
}

/// A name that is a keyword is declared with an underscore after it.
std::string_view socket_name(std::string_view declared) {
    return declared.substr(0, declared.find_last_not_of('_') + 1);
}

/// One number stands for three.
std::array<float, 3> usual_value(std::initializer_list<double> numbers) {
    const auto part = [&](std::size_t i) { return static_cast<float>(numbers.begin()[i % numbers.size()]); };
    return {part(0), part(1), part(2)};
}

std::vector<NodeType> declared_types() {
#define THREE(x, y, z) x, y, z
#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)
#define MODE_TYPE(name, usual, ...) \
    {socket_name(#name), SocketKind::Number, usual_value({Machine::usual}), words_of(QUOTED(__VA_ARGS__))},
#define INPUT_TYPE(Kind, name, ...) {socket_name(#name), SocketKind::Kind, usual_value({__VA_ARGS__})},
#define OUTPUT_TYPE(Kind, name) {socket_name(#name), SocketKind::Kind},
#define NODE_TYPE(name, Name)                            \
    {#name,                                              \
     Machine::OPERATION_##Name,                          \
     false,                                              \
     {Name##_SOCKETS(MODE_TYPE, INPUT_TYPE, NO_OUTPUT)}, \
     {Name##_SOCKETS(NO_INPUT, NO_INPUT, OUTPUT_TYPE)}},
    std::vector<NodeType> types{FOR_EACH_NODE(NODE_TYPE)};
#define MARK_PURE(name, Name) types[int{Machine::OPERATION_##Name} - FIRST_NODE_OPERATION].is_pure = true;
    PURE_NODES(MARK_PURE)
#define MARK_INTERNAL(name, Name) \
    types[int{Machine::OPERATION_##Name} - FIRST_NODE_OPERATION].is_internal = true;
    FRAME_NODES(MARK_INTERNAL)
    WEIGHT_NODES(MARK_INTERNAL)
    return types;
}

}  // namespace

const float4* begin_program(const float4* program, GraphPoint* point, Closures* closures) {
    return Machine().begin_program(program, point, closures);
}

const float4* run_program(const float4* program, GraphPoint* point, float4* registers, Closures* closures) {
    return Machine().run_program(program, point, registers, closures);
}

float4 emission_of_program(const float4* program, GraphPoint* point, const float4* albedos) {
    return Machine().emission_of_program(program, point, albedos);
}

MediumPoint medium_of_program(const float4* program, GraphPoint* point, uint random) {
    return Machine().medium_of_program(program, point, random);
}

void make_exit_closures(Closures* closures, float4 normal, float4 smooth, float4 face) {
    Machine().make_exit_closures(closures, normal, smooth, face);
}

void start_closures(Closures* closures) {
    Machine().start_closures(closures);
}

void finish_closures(Closures* closures) {
    Machine().finish_closures(closures);
}

LobesValue evaluate_lobes(const Closures* closures, float4 direction) {
    return Machine().evaluate_lobes(closures, direction);
}

LobesSample sample_lobes(const Closures* closures, float u, float turn, float choice) {
    return Machine().sample_lobes(closures, u, turn, choice);
}

void keep_narrow_lobes_of(Closures* closures) {
    Machine().keep_narrow_lobes_of(closures);
}

LobesPassage passage_through_lobes(const Closures* closures) {
    return Machine().passage_through_lobes(closures);
}

}  // namespace equilux::kernel

namespace equilux {

std::uint32_t attribute_id(std::string_view name) {
    static const std::vector<std::string> known = kernel::words_of(EXPANDED(KNOWN_ATTRIBUTES));
    if (const auto found = std::ranges::find(known, name); found != known.end())
        return static_cast<std::uint32_t>(found - known.begin()) + 1;
    std::uint32_t hash = 0x811c9dc5;  // FNV-1a
    for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x01000193;
    return hash | 0x80000000;
}

std::span<const NodeType> kernel_node_types() {
    static const std::vector<NodeType> types = kernel::declared_types();
    return types;
}

}  // namespace equilux
