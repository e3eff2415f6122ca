#include "engine/session/checkpoint_sources.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>

#include "engine/options/option_table.hpp"

namespace equilux {

namespace {

/// 0 if one cannot be read again, as a pipe cannot.
std::uint64_t digest_of_files(const std::vector<std::filesystem::path>& files) {
    std::uint64_t digest = 1;
    std::string block(std::size_t{1} << 20U, '\0');
    for (const std::filesystem::path& path : files) {
        if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return 0;
        std::ifstream file(path, std::ios::binary);
        while (file) {
            file.read(block.data(), std::ssize(block));
            digest = XXH3_64bits_withSeed(block.data(), file.gcount(), digest);
        }
        if (!file.eof()) return 0;
    }
    return digest;
}

bool is_of_models(const std::string& part) {
    return part == "meshes" || part == "textures" || part == "material extensions" ||
           part.ends_with(" of models");
}

}  // namespace

SceneSources sources_of(const Scene& scene) {
    return {digest_of_files(source_files(scene))};
}

SceneSources sources_of(const Scene& scene, const RenderSettings& settings) {
    std::vector<std::filesystem::path> files = source_files(scene);
    files.insert(files.end(), {settings.scene, settings.sequence.cameras});
    std::erase(files, std::filesystem::path());
    // Only those that are not at their defaults, so that a new option leaves the digest as it is.
    const RenderSettings of_scene{
        .scene_options = settings.scene_options, .seed = settings.seed, .sequence = settings.sequence};
    const std::string options = fmt::format("{}", fmt::join(options_given(of_scene), "\n"));
    return {digest_of_files(files), XXH3_64bits(options.data(), options.size())};
}

bool may_be_read_differently(const std::string& part, const CheckpointHeader& saved, const Scene& scene,
                             const PictureIdentity& present, SceneSources sources) {
    if (saved.version >= 3) {
        if (sources.files == 0 || sources != saved.sources) return false;
        if (sources.options != 0) return part != "region";
        if (saved.release == EQUILUX_VERSION) return false;
    }
    // From here on a reader's change cannot be told from the user's, so only what readers decide is excused.
    const auto any_model = [&](const auto& test) {
        return std::ranges::any_of(scene.models,
                                   [&](const PlacedModel& placed) { return test(*placed.model); });
    };
    const auto& map = scene.environment.map;
    if (part == "environment" && map && !map->path.empty()) return true;
    if (!any_model([](const Model& model) { return !model.path.empty(); })) return false;
    // Models decide whether the scene gets the default sky.
    if (part == "environment")
        return !present.parts.contains(part) ||
               (!saved.identity.parts.contains(part) && map && map->builtin_name == "sky");
    if (is_of_models(part) || part == "clipping planes") return true;
    // These are fitted to the models, or come from their files. Release 0.2 did not read those of FBX and
    // COLLADA.
    const bool follows_models = part == "camera" || part == "ground" || part == "motion";
    return follows_models && (std::ranges::any_of(differing_parts(saved.identity, present), is_of_models) ||
                              any_model([](const Model& model) { return model.first_part > 0; }));
}

}  // namespace equilux
