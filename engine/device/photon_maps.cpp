#include "engine/device/photon_maps.hpp"

#include <algorithm>

namespace equilux {

namespace {

constexpr kernel::uint probe_photons = 256, probe_segments = 4;
constexpr kernel::uint first_word_after_probes =
    kernel::PHOTON_TALLY_WORDS + probe_photons * kernel::PHOTON_WORDS;
constexpr std::uint64_t largest_map_bytes =
    (first_word_after_probes + std::uint64_t{most_photons_in_a_map} * kernel::PHOTON_WORDS) *
    sizeof(kernel::uint);
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30;

/// The first from `sample` on that has a map.
std::uint32_t next_mapped(std::uint32_t sample, std::uint32_t period, const kernel::Block& block) {
    while (!kernel::has_photon_map(sample, period, block.seed_low)) ++sample;
    return sample;
}

}  // namespace

void add_probe_map(kernel::Block& probes) {
    probes.photon_count = probe_photons;
    probes.photon_segments = probe_segments;
    probes.photon_period = 1;
    probes.first_mapped_sample = probes.first_sample;
    probes.first_photon_word = kernel::PHOTON_TALLY_WORDS;
}

void set_gathering_apart(std::vector<kernel::Block>& blocks, std::uint32_t period) {
    std::vector gathering{blocks.front()};
    std::vector<kernel::Block> others;
    for (kernel::Block block : std::span(blocks).subspan(1)) {
        for (const std::uint32_t end = block.first_sample + block.sample_count; block.first_sample < end;
             block.first_sample += block.sample_count) {
            const std::uint32_t before =
                std::min(next_mapped(block.first_sample, period, block), end) - block.first_sample;
            block.sample_count = std::max(before, 1U);
            (before == 0 ? gathering : others).push_back(block);
        }
    }
    blocks = std::move(gathering);
    blocks.insert(blocks.end(), others.begin(), others.end());
}

std::uint64_t PhotonMaps::buffer_bytes(std::uint64_t spare_bytes) {
    return std::max(std::min(spare_bytes / 4, most_bytes) / 2, largest_map_bytes);
}

std::uint64_t PhotonMaps::capacity(std::uint64_t spare_bytes) {
    // Where only some samples have maps, a sheet may hold one more than its share.
    return (buffer_bytes(spare_bytes) - largest_map_bytes) / sizeof(kernel::uint) / kernel::PHOTON_WORDS;
}

LaunchPhotons PhotonMaps::plan(std::span<kernel::Block> blocks,
                               const std::shared_ptr<const LearnedTable>& table, PhotonSupply photons,
                               SampleRange sheet) {
    if (blocks.front().photon_count == 0) return {};
    std::vector maps{blocks.front()};
    const std::uint32_t first_mapped = next_mapped(sheet.first, photons.period, blocks.back());
    for (kernel::Block& block : blocks.subspan(1)) {
        block.photon_count = photons.in_each_map;
        block.photon_segments = kernel::PHOTON_SEGMENT_LIMIT;
        block.photon_period = photons.period;
        block.first_mapped_sample = first_mapped;
        block.first_photon_word = first_word_after_probes;
    }
    if (photons.in_each_map > 0 && blocks.size() > 1 && blocks[1].first_mapped_sample < sheet.end) {
        kernel::Block& map = maps.emplace_back(blocks[1]);
        map.sample_count = (sheet.end - 1 - map.first_mapped_sample) / photons.period + 1;
    }
    if (table == table_ && sheet == sheet_ && sheet.count() > 0) return {buffer_};
    table_ = table;
    sheet_ = sheet;
    buffer_ = 1 - buffer_;
    return {buffer_, maps};
}

}  // namespace equilux
