#include "tests/kernels/radiance.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include <fmt/core.h>

#include "engine/backends/opencl/device_context.hpp"
#include "engine/device/blocks.hpp"

namespace equilux::test {

namespace {

constexpr int seeds = 32;
constexpr double standard_errors = 6;  // Student's t, for one in a million
constexpr double rounding = 5e-4;
constexpr double widest_margin = 5e-3;
constexpr std::uint32_t first_spp = 32, most_spp = 1 << 15;

// The middle of a huge image, which is as good as a single ray.
constexpr TileGrid image{image_side_limit, image_side_limit};
constexpr TileRect patch{image.width / 2 - 4, image.height / 2 - 4, 8, 8};

using Totals = std::array<std::array<double, seeds>, 3>;

DeviceContext& session_for(const Build& build, const PackedScene& packed) {
    static auto* const sessions =
        new std::map<std::string, DeviceContext>;  // drivers may unload before statics go
    const ProgramRecipe recipe = build.recipe(packed.features);
    const auto [entry, is_new] =
        sessions->try_emplace(build.name + recipe.cache_name(), build.device, build.device.handle);
    if (is_new) entry->second.load_recipe(recipe);
    entry->second.load_tables(*packed.tables);
    return entry->second;
}

std::span<const std::uint64_t> sums_of(DeviceContext& session, const Build& build, const PackedScene& packed,
                                       std::span<const kernel::Block> blocks) {
    const int work_group = build.device.info.type == DeviceType::Gpu ? 64 : 1;
    session.launch(packed.kernel_data_for(1, 1), blocks, {work_group, build.device.info.compute_units});
    return session.wait().sums;
}

void add_samples(DeviceContext& session, const Build& build, const PackedScene& packed, SampleRange range,
                 Totals& totals) {
    std::vector<kernel::Block> blocks;
    for (int seed = 0; seed < seeds; ++seed) {
        for (std::uint32_t first = range.first; first < range.end; first += kernel::BLOCK_DEPTH_LIMIT) {
            const SampleRange part{first, std::min(range.end, first + kernel::BLOCK_DEPTH_LIMIT)};
            blocks.push_back(make_block(image, patch, part, seed));
            blocks.back().slot = seed;
        }
    }
    const std::span<const std::uint64_t> sums = sums_of(session, build, packed, blocks);
    for (int seed = 0; seed < seeds; ++seed) {
        for (int channel = 0; channel < 3; ++channel) {
            const auto plane =
                sums.subspan(seed * (sums.size() / seeds) + channel * tile_pixels, tile_pixels);
            totals[channel][seed] += static_cast<double>(std::reduce(plane.begin(), plane.end()));
        }
    }
}

Agreement agreement_of(const std::array<double, seeds>& totals, double scale, double expected) {
    const double mean = std::reduce(totals.begin(), totals.end()) / seeds;
    double squares = 0;
    for (const double total : totals) squares += (total - mean) * (total - mean);
    const double error = scale * std::sqrt(squares / (seeds - 1) / seeds);
    return {scale * mean, expected, standard_errors * error + rounding * expected};
}

}  // namespace

Agreement::operator bool() const {
    return std::abs(found - expected) <= margin;
}

Agreement radiance_is(const Build& build, const Scene& scene, Vec3 expected) {
    return radiance_is(build, pack_scene(scene), expected);
}

Agreement radiance_is(const Build& build, const PackedScene& packed, Vec3 expected) {
    DeviceContext& session = session_for(build, packed);
    Totals totals{};
    for (SampleRange range{0, first_spp}; range.end <= most_spp; range = {range.end, 2 * range.end}) {
        add_samples(session, build, packed, range, totals);
        const double scale = std::ldexp(1.0, packed.exponent - kernel::FRACTION_BITS) /
                             (patch.width * patch.height * range.end);
        const std::array channels{agreement_of(totals[0], scale, expected.x),
                                  agreement_of(totals[1], scale, expected.y),
                                  agreement_of(totals[2], scale, expected.z)};
        const Agreement worst = std::ranges::max(channels, {}, [](const Agreement& channel) {
            return std::abs(channel.found - channel.expected) / channel.margin;
        });
        const auto precise = [](const Agreement& channel) {
            return channel.margin <= widest_margin * std::max(channel.found, channel.expected);
        };
        if (std::ranges::all_of(channels, precise)) return worst;
    }
    throw std::runtime_error(fmt::format("still too noisy to judge at {} spp", most_spp));
}

std::vector<std::vector<double>> render_tile(const Build& build, const PackedScene& packed,
                                             std::uint32_t spp) {
    const std::array blocks{make_block({tile_side, tile_side}, {0, 0, tile_side, tile_side}, {0, spp}, 0)};
    const std::span<const std::uint64_t> sums = sums_of(session_for(build, packed), build, packed, blocks);
    std::vector<std::vector<double>> planes(packed.features.channels);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const std::size_t channel = i / tile_pixels;
        const int exponent =
            (channel < kernel::COLOUR_CHANNELS ? packed.exponent : 0) - kernel::FRACTION_BITS;
        planes[channel].push_back(std::ldexp(static_cast<double>(sums[i]) / spp, exponent));
    }
    return planes;
}

}  // namespace equilux::test
