#include "engine/session/checkpointer.hpp"

#include <fstream>
#include <utility>

#include <fmt/format.h>

#include "engine/base/files.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"
#include "engine/session/checkpoint_sources.hpp"

namespace equilux {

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
        const CheckpointHeader saved = read_checkpoint(file, identity_, *film_, is_excused);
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

}  // namespace equilux
