#include "engine/io/gltf/gltf_animations.hpp"

#include <algorithm>

#include "engine/base/error.hpp"

namespace equilux::gltf {

namespace {

Keyframes read_sampler(const GltfFile& file, const Json& sampler) {
    const std::string name = sampler.value("interpolation", "LINEAR");
    Keyframes keys{file.floats(sampler.at("input"), 1, 1, "an animation's times").numbers,
                   file.floats(sampler.at("output"), 1, 4, "an animation's values").numbers};
    if (name == "STEP") {
        keys.interpolation = Interpolation::Step;
    } else if (name == "CUBICSPLINE") {
        keys.interpolation = Interpolation::CubicSpline;
    } else if (name != "LINEAR") {
        throw InputError(
            fmt::format("found the interpolation '{}', expected STEP, LINEAR or CUBICSPLINE", name));
    }
    if (!std::ranges::is_sorted(keys.times)) throw InputError("the times of its keys are out of order");
    const std::size_t elements = keys.times.size() * (name == "CUBICSPLINE" ? 3 : 1);
    if (elements == 0 || keys.values.empty() || keys.values.size() % elements != 0)
        throw InputError(fmt::format("it has {} numbers for {} keys", keys.values.size(), keys.times.size()));
    keys.width = keys.values.size() / elements;
    return keys;
}

/// Empty for a channel with no target, which glTF says to ignore.
std::string pointer_of(const Json& target) {
    const std::string path = target.at("path");
    if (path == "pointer") return target.at("extensions").at("KHR_animation_pointer").at("pointer");
    return target.contains("node") ? fmt::format("/nodes/{}/{}", target.at("node").get<int>(), path) : "";
}

GltfTargets::Channels read_channels(const GltfFile& file, const Json& animation) {
    GltfTargets::Channels channels;
    std::map<std::pair<std::size_t, bool>, std::shared_ptr<const Keyframes>> samplers;
    for (const Json& channel : animation.at("channels")) {
        const std::string pointer = pointer_of(channel.at("target"));
        if (pointer.empty()) continue;
        const std::size_t sampler = channel.at("sampler");
        const bool is_rotation = pointer.starts_with("/nodes/") && pointer.ends_with("/rotation");
        std::shared_ptr<const Keyframes>& shared = samplers[{sampler, is_rotation}];
        if (!shared) {
            Keyframes keys = read_sampler(file, animation.at("samplers").at(sampler));
            keys.is_rotation = is_rotation;
            shared = std::make_shared<const Keyframes>(std::move(keys));
        }
        channels.emplace(pointer, shared);
    }
    return channels;
}

}  // namespace

void read_gltf_animations(const GltfFile& file, const GltfNumbers& numbers, Model& model) {
    for (const Json& source : file.list("animations")) {
        // One that is left out keeps its place, so that the others keep their numbers.
        Animation animation;
        const auto leave_out = [&](std::string_view cause) {
            file.import().warn("animation {} is left out: {}", model.animations.size(), cause);
        };
        try {
            animation.name = source.value("name", "");
            animation.tracks = GltfTargets(file, numbers, model).tracks_of(read_channels(file, source));
        } catch (const InputError& error) {
            leave_out(error.what());
        } catch (const Json::exception& error) {
            const std::string_view cause = error.what();
            leave_out(cause.substr(cause.find(' ') + 1));
        }
        model.animations.push_back(std::move(animation));
    }
}

}  // namespace equilux::gltf
