#include "engine/session/checkpointer.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include <fmt/format.h>
#include <xxhash.h>

#include "engine/base/files.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"
#include "engine/io/blend/blend_reader.hpp"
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
           part == "shader graphs" || part.ends_with(" of models");
}

}  // namespace

namespace fs = std::filesystem;

Checkpointer::Checkpointer(const RenderSettings& settings, const Scene& scene, std::shared_ptr<Film> film)
    : settings_(settings), film_(std::move(film)) {
    if (settings.checkpoint.empty()) return;
    lock_.emplace(settings.checkpoint);
    identity_ = identify_picture(scene, settings.seed);
    if (settings.exact) identity_.parts[exact_part] = 1;
    if (settings_.sources.files == 0) settings_.sources = sources_of(scene);
    if (const auto& region = settings.region) {
        std::uint64_t& place = identity_.parts["region"];
        for (const int number : {region->left, region->top, settings.size.width, settings.size.height})
            place = place << 16 | static_cast<std::uint64_t>(number);
    }
    if (fs::exists(settings.checkpoint)) resume(scene);
}

void Checkpointer::resume(const Scene& scene) {
    const std::string name = settings_.checkpoint.string();
    if (!fs::is_regular_file(settings_.checkpoint))
        throw InputError(fmt::format("--checkpoint: {} is not an ordinary file", name));
    if (!settings_.resume) {
        throw InputError(
            fmt::format("{} exists: add --resume to continue from it, or remove it to start again", name));
    }
    std::ifstream file(settings_.checkpoint, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + name);
    try {
        const auto is_excused = [&](const CheckpointHeader& saved, const std::string& part) {
            return may_be_read_differently(part, saved, scene, identity_, settings_.sources);
        };
        const bool takes_depth = scene.max_depth == depth_limit && !settings_.scene_options.max_depth;
        const CheckpointHeader saved = read_checkpoint(file, identity_, *film_, is_excused, takes_depth);
        identity_.max_depth = saved.identity.max_depth;
        if (saved.identity != identity_) {
            keep_copy(saved);
        } else if (saved.version == 1 && !scene.models.empty()) {
            caution_ =
                "drew this scene differently, so the picture will be a blend of the two; remove it to start "
                "again";
        }
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("cannot resume from {}: {}; remove it to start again", name, error.what()));
    }
    std::uint32_t tile = 0;
    for (const Film::TileState& state : film_->tile_states())
        resumed_samples_ += state.samples.count() * film_->grid().pixels(tile++);
}

void Checkpointer::keep_copy(const CheckpointHeader& saved) {
    std::string copy = settings_.checkpoint.string() + ".old";
    while (fs::exists(copy)) copy += ".old";
    fs::copy_file(settings_.checkpoint, copy);
    const bool is_certain = saved.sources.options != 0;
    caution_ = fmt::format(
        "{} this scene differently. It differs in its {}{}, so the picture may be a blend of the two; remove "
        "it to start again. A copy is kept as {}",
        is_certain ? "read" : "may have read", fmt::join(differing_parts(saved.identity, identity_), ", "),
        is_certain ? "" : ", which cannot be told from a change of your own", copy);
}

void Checkpointer::announce(const Listener& listener) const {
    if (resumed_samples_ == 0) return;
    if (!caution_.empty()) {
        listener.on_message(MessageKind::Warning, fmt::format("{} is from an earlier release, which {}",
                                                              settings_.checkpoint.string(), caution_));
    }
    listener.on_message(MessageKind::Detail, fmt::format("resuming from {}, at {} spp",
                                                         settings_.checkpoint.string(), film_->spp()));
}

void Checkpointer::update(const RenderStatus& status, const Listener& listener) {
    if (settings_.checkpoint.empty()) return;
    if (saving_.valid()) {
        if (saving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
        // A disk that stays full all night is reported once.
        const std::string previous = std::exchange(last_warning_, saving_.get());
        if (last_warning_ != previous) {
            last_warning_.empty() ? listener.on_message(MessageKind::Notice, "saving works again")
                                  : listener.on_message(MessageKind::Warning, last_warning_);
        }
    }
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> interval(settings_.checkpoint_seconds.value_or(60));
    if (now < last_start_ + interval || status.samples == saved_samples_) return;
    last_start_ = now;
    saving_ = std::async(std::launch::async, [this, status] {
        const std::string warning = save(status), other_warning = refresh_pictures();
        return warning.empty() ? other_warning : warning;
    });
}

void Checkpointer::finish(const RenderStatus& status, const Listener& listener) {
    if (settings_.checkpoint.empty() || status.samples == 0) return;
    if (saving_.valid()) saving_.wait();
    if (const std::string warning = save(status); !warning.empty())
        listener.on_message(MessageKind::Warning, warning);
}

std::string Checkpointer::save(const RenderStatus& status) {
    try {
        save_checkpoint(settings_.checkpoint, identity_, *film_, settings_.sources);
        saved_samples_ = status.samples;
        return {};
    } catch (const std::exception& error) {
        return fmt::format("{}; the previous checkpoint, if any, is kept", error.what());
    }
}

std::string Checkpointer::refresh_pictures() const {
    try {
        // Denoising would cost more than all the rest, so it waits for the end.
        Image image = settings_.layers ? film_->snapshot() : without_passes(film_->snapshot());
        if (settings_.frame_stamp) image.stamp = unfinished_stamp;
        for (const fs::path& output : settings_.outputs) {
            // A pipe can take only one picture, the last.
            if (!fs::is_other(output)) write_image(output, image, settings_.display, /*draft=*/true);
        }
        return {};
    } catch (const std::exception& error) {
        return error.what();
    }
}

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
        const bool is_same_release = saved.release == EQUILUX_VERSION;
        // Blender reads files that it does not name, such as the caches of simulations.
        if (is_same_release && std::ranges::any_of(source_files(scene), is_read_by_blender)) return false;
        if (sources.options != 0) return part != "region";
        if (is_same_release) return false;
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
