#include "engine/device/photon_maps.hpp"

#include <algorithm>

namespace equilux {

namespace {

constexpr kernel::uint probe_photons = 256, probe_segments = 4;
constexpr kernel::uint first_word_after_probes =
    kernel::PHOTON_TALLY_WORDS + probe_photons * kernel::PHOTON_WORDS;
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30;

}  // namespace

void add_probe_map(kernel::Block& probes) {
    probes.photon_count = probe_photons;
    probes.photon_segments = probe_segments;
    probes.first_mapped_sample = probes.first_sample;
    probes.first_photon_word = kernel::PHOTON_TALLY_WORDS;
}

std::uint64_t PhotonMaps::buffer_bytes(std::uint64_t spare_bytes) {
    constexpr std::uint64_t least_words =
        first_word_after_probes + std::uint64_t{most_photons_in_a_map} * kernel::PHOTON_WORDS;
    return std::max(std::min(spare_bytes / 4, most_bytes) / 2, least_words * sizeof(kernel::uint));
}

std::uint64_t PhotonMaps::capacity(std::uint64_t spare_bytes) {
    return (buffer_bytes(spare_bytes) / sizeof(kernel::uint) - first_word_after_probes) /
           kernel::PHOTON_WORDS;
}

LaunchPhotons PhotonMaps::plan(std::span<kernel::Block> blocks,
                               const std::shared_ptr<const LearnedTable>& table, std::uint32_t photons,
                               SampleRange sheet) {
    if (blocks.front().photon_count == 0) return {};
    std::vector maps{blocks.front()};
    if (photons > 0 && blocks.size() > 1) {
        kernel::Block& map = maps.emplace_back(blocks[1]);
        map.first_sample = map.first_mapped_sample = sheet.first;
        map.sample_count = sheet.count();
        map.photon_count = photons;
        map.photon_segments = kernel::PHOTON_SEGMENT_LIMIT;
        map.first_photon_word = first_word_after_probes;
    }
    LaunchPhotons launch;
    if (table != table_ || !holds(maps)) {
        launch.maps = held_ = maps;
        table_ = table;
        buffer_ = 1 - buffer_;
    }
    launch.buffer = buffer_;
    for (kernel::Block& block : blocks.subspan(maps.size() > 1 ? 1 : blocks.size())) {
        block.photon_count = photons;
        block.first_mapped_sample = held_.back().first_sample;
        block.first_photon_word = first_word_after_probes;
    }
    return launch;
}

bool PhotonMaps::holds(std::span<const kernel::Block> maps) const {
    const auto covers = [](const kernel::Block& held, const kernel::Block& map) {
        return held.pixel_height == map.pixel_height && held.first_sample <= map.first_sample &&
               map.first_sample + map.sample_count <= held.first_sample + held.sample_count;
    };
    return held_.size() >= maps.size() &&
           std::ranges::equal(std::span(held_).first(maps.size()), maps, covers);
}

}  // namespace equilux
