#include "engine/outputs/written_frames.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <xxhash.h>

#include "engine/base/bytes.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/image_header.hpp"
#include "engine/film/stamp.hpp"
#include "engine/options/frames.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/pass_kinds.hpp"
#include "engine/outputs/projection.hpp"
#include "engine/scene/names.hpp"

namespace equilux {

namespace {

/// Only those that are not at their defaults, so that a new option leaves old stamps as they are. The scene's
/// options and the sequence's show in the scene itself.
std::set<std::string> options_that_show(RenderSettings settings) {
    settings.spp = settings.spp_goal();
    settings.bvh.reset();
    settings.width_only = false;
    std::set<std::string> words = options_given(settings, [](const Option& option) {
        return option.group == OptionGroup::Picture || option.name == "--region" ||
               option.name == "--layers" || option.name == "--mist" || option.name == "--ao-distance";
    });
    words.insert(settings.passes.begin(), settings.passes.end());
    return words;
}

/// What the masks' names are made from.
std::string names_in(const Scene& scene) {
    ByteWriter names;
    names.put(names_of_materials(scene.models));
    for (const PlacedModel& placed : scene.models) {
        for (const Node& node : placed.model->nodes) names.put(node.name, node.parent);
        for (const Instance& instance : placed.model->instances) names.put(instance.node);
    }
    return std::move(names.bytes);
}

/// To the precision of an EXR's floats.
bool is_same_view(const Matrix4& found, const Matrix4& expected) {
    for (int row = 0; row < 4; ++row) {
        const double largest =
            std::abs(std::ranges::max(expected[row], {}, [](double x) { return std::abs(x); }));
        for (int column = 0; column < 4; ++column) {
            if (std::abs(found[row][column] - expected[row][column]) > 1e-6 * largest) return false;
        }
    }
    return true;
}

std::set<std::string> layer_channels_for(RenderSettings settings) {
    if (settings.layers) settings.passes.insert(settings.passes.end(), {"albedo", "normal"});
    std::set<std::string> channels;
    for (const std::string& pass : settings.passes) {
        for (std::string& channel : channels_of_pass(pass)) channels.insert(std::move(channel));
    }
    return channels;
}

bool could_be_frame(const ImageHeader& header, bool holds_layers, const Scene& scene,
                    const RenderSettings& settings) {
    if (TileGrid{header.width, header.height} != settings.picture_size()) return false;
    // With more channels than these, the picture has an alpha only if something shows through.
    const bool alpha_is_known = channels_for(settings) == kernel::COLOUR_CHANNELS;
    if (alpha_is_known && header.has_alpha && *header.has_alpha != scene.environment.transparent)
        return false;
    if (holds_layers && header.layer_channels != layer_channels_for(settings)) return false;
    return !header.world_to_pixel ||
           is_same_view(*header.world_to_pixel, matrices_of(scene.camera, settings).world_to_pixel);
}

WrittenFrame check_file(const std::filesystem::path& file, const Scene& scene,
                        const RenderSettings& settings) {
    using enum WrittenFrame;
    const std::optional<ImageHeader> header = read_image_header(file);
    if (!header || header->stamp == unfinished_stamp) return Missing;
    if (header->stamp) return header->stamp == settings.frame_stamp ? Same : Different;
    return could_be_frame(*header, holds_passes(file), scene, settings) ? Unstamped : Different;
}

}  // namespace

std::uint64_t frame_stamp(SceneDigester& digester, const Scene& scene, const RenderSettings& settings) {
    std::string rest = fmt::format("{}", fmt::join(options_that_show(settings), " "));
    if (has_masks(settings)) rest += names_in(scene);
    if (std::ranges::any_of(settings.passes,
                            [](const std::string& pass) { return pass.starts_with("group"); })) {
        for (const auto& [name, group] : scene.light_groups)
            rest += fmt::format("{} {} {} {} {} {}", name, fmt::join(group.objects, ","),
                                fmt::join(group.nodes, ","), fmt::join(group.lamps, ","),
                                fmt::join(group.spheres, ","), group.has_environment);
        rest += names_in(scene);
    }
    if (settings.next_scene) rest += std::to_string(digester.digest(*settings.next_scene));
    if (settings.previous_scene)
        rest += " after " + std::to_string(digester.digest(*settings.previous_scene));
    const std::uint64_t digest = XXH3_64bits_withSeed(rest.data(), rest.size(), digester.digest(scene));
    return unfinished_stamp + 1 + digest % (stamp_limit - 1);
}

std::uint64_t stamp_of_only_frame(const Scene& scene, const RenderSettings& settings) {
    const Frames frames(scene, settings);
    SceneDigester digester;
    return frame_stamp(digester, frames.scene_of(frames.range().first),
                       frames.settings_of(frames.range().first));
}

WrittenFrame check_written_frame(const Scene& scene, const RenderSettings& settings) {
    WrittenFrame worst = WrittenFrame::Same;
    for (const std::filesystem::path& file : settings.outputs)
        worst = std::max(worst, check_file(file, scene, settings));
    return worst;
}

}  // namespace equilux
