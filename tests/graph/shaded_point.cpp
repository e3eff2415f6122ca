#include "tests/graph/shaded_point.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <sstream>
#include <stdexcept>

#include "engine/graph/node_types.hpp"
#include "engine/pack/albedo_tables.hpp"

namespace equilux::test {

namespace {

using kernel::Closures;
using kernel::float4;

template <typename Items, typename Name>
std::size_t index_named(const Items& items, const std::string& name, Name name_of) {
    const auto found = std::ranges::find(items, name, name_of);
    if (found == items.end()) throw std::invalid_argument("nothing is named " + name);
    return found - items.begin();
}

/// One number stands for three.
float4 constant_row(const SocketType& socket, const std::string& text) {
    if (socket.is_mode())
        return {static_cast<float>(index_named(socket.words, text, std::identity{})), 0, 0, -1};
    std::vector<float> numbers;
    std::istringstream list(text);
    for (std::string number; std::getline(list, number, ',');) numbers.push_back(std::stof(number));
    return {numbers[0], numbers[1 % numbers.size()], numbers[2 % numbers.size()], -1};
}

std::vector<float4> assembled_shaders(const std::string& shaders) {
    std::vector<float4> program;
    std::istringstream words(shaders);
    for (std::string word; words >> word;) {
        const NodeType& type = kernel_node_types()[index_named(kernel_node_types(), word, &NodeType::name)];
        const auto operation = static_cast<kernel::uint>(type.operation | (type.inputs.size() + 2) << 8);
        program.push_back(std::bit_cast<float4>(kernel::uint4{operation, 0, 0, 0}));
        const std::size_t first = program.size();
        for (const SocketType& input : type.inputs)
            program.push_back({input.usual[0], input.usual[1], input.usual[2], -1});
        while (words >> word && word != "+") {
            const std::size_t input =
                index_named(type.inputs, word.substr(0, word.find('=')), &SocketType::name);
            program[first + input] = constant_row(type.inputs[input], word.substr(word.find('=') + 1));
        }
        program.push_back({});  // for its outputs
    }
    program.push_back({});
    return program;
}

/// The BSDF without the cosine, and over the index that it enters, which makes refraction reciprocal.
Vec3 basic_bsdf(const std::string& shaders, Vec3 outgoing, Vec3 incoming) {
    const bool is_inside = outgoing.z < 0;
    Closures point = point_seen_from(outgoing);
    point.is_backfacing = is_inside;
    point.normal = point.true_normal = to_row(surface_up * (is_inside ? -1.0 : 1.0));
    const Closures closures = shaded(shaders, point);
    const double index = outgoing.z * incoming.z < 0 ? closures.index : 1;
    return from_row(lobes_at(closures, incoming).value) * (1 / (std::abs(incoming.z) * index));
}

}  // namespace

Vec3 direction_at(double cosine, double turn) {
    const double sine = std::sqrt(1 - cosine * cosine), angle = 2 * std::numbers::pi * turn;
    return {sine * std::cos(angle), sine * std::sin(angle), cosine};
}

Closures point_seen_from(Vec3 outgoing) {
    Closures point{};
    point.outgoing = to_row(outgoing);
    point.normal = point.true_normal = to_row(surface_up);
    point.albedos = albedo_tables().data();
    return point;
}

Closures shaded(const std::string& shaders, Closures point) {
    start_closures(&point);
    kernel::GraphPoint nowhere{};
    run_program(assembled_shaders(shaders).data(), &nowhere, nullptr, &point);
    finish_closures(&point);
    return point;
}

Fit sampling_fit(const Closures& sampled, const Closures& evaluated, double scale) {
    std::vector<Quad> directions(1 << 16);
    for (std::size_t i = 0; i < directions.size(); ++i) {
        const Quad& numbers = uniform_numbers()[i];
        const kernel::LobesSample sample = sample_lobes(&sampled, numbers[0], numbers[1] - 0.5F, numbers[2]);
        if (sample.path_flags != 0 && !(sample.path_flags & kernel::PATH_SINGULAR))
            directions[i] = to_quad(from_row(sample.direction));
    }
    const Vec3 axis = surface_up * (sampled.has_far_side ? -1.0 : 1.0);
    return directions_fit(directions, axis, std::numbers::pi / 2, [&](std::vector<Quad> nodes) {
        for (Quad& node : nodes)
            node[3] = static_cast<float>(scale) * lobes_at(evaluated, from_quad(node)).pdf;
        return nodes;
    });
}

Vec3 sampled_albedo(const Closures& closures, int samples) {
    Vec3 sum;
    for (int i = 0; i < samples; ++i) {
        // Roberts' sequence for two of the three dimensions.
        const auto part = [&](double step) { return static_cast<float>(std::fmod(0.5 + i * step, 1.0)); };
        const kernel::LobesSample sample =
            sample_lobes(&closures, (static_cast<float>(i) + 0.5F) / static_cast<float>(samples),
                         part(0.7548776662) - 0.5F, part(0.5698402910));
        if (sample.path_flags & kernel::PATH_SINGULAR) {
            sum = sum + from_row(sample.delta_weight);
        } else if (sample.path_flags != 0) {
            const kernel::LobesValue value = evaluate_lobes(&closures, sample.direction);
            if (value.pdf != 0) sum = sum + from_row(value.value) * (1.0 / value.pdf);
        }
    }
    return sum * (1.0 / samples);
}

Vec3 integrated_albedo(const Closures& closures) {
    constexpr int nodes = 20000;
    Vec3 sum;
    for (int i = 0; i < nodes; ++i)
        sum = sum +
              from_row(
                  lobes_at(closures, direction_at((2 * i + 1.0) / nodes - 1, i * std::numbers::phi)).value);
    return sum * (4 * std::numbers::pi / nodes);
}

double reciprocity_error(const std::string& shaders) {
    double worst = 0;
    for (int pair = 0; pair < 100; ++pair) {
        const Quad &first = uniform_numbers()[2 * pair], &second = uniform_numbers()[2 * pair + 1];
        const Vec3 a = direction_at(first[0], first[1]), b = direction_at(2 * second[0] - 1, second[1]);
        const Vec3 forth = basic_bsdf(shaders, a, b), back = basic_bsdf(shaders, b, a), change = forth - back;
        const double error = std::sqrt(dot(change, change) / (dot(forth, forth) + dot(back, back) + 1e-8));
        if (std::isnan(error)) return error;
        worst = std::max(worst, error);
    }
    return worst;
}

}  // namespace equilux::test
