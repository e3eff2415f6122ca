#include "app/cli/checkpointer.hpp"

#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "app/cli/process.hpp"
#include "engine/base/files.hpp"
#include "engine/film/image_file.hpp"

namespace equilux {

namespace fs = std::filesystem;

Checkpointer::Checkpointer(const Options& options, const Scene& scene, Film& film)
    : options_(options), film_(film), last_start_(seconds_since_launch()) {
    if (options.checkpoint.empty()) return;
    identity_ = identify_picture(scene, options.seed);
    if (fs::exists(options.checkpoint)) resume();
    remove_unfinished(options.checkpoint);
    for (const fs::path& output : options.outputs) remove_unfinished(output);
}

void Checkpointer::resume() {
    const std::string name = options_.checkpoint.string();
    if (!fs::is_regular_file(options_.checkpoint))
        throw InputError(fmt::format("--checkpoint: {} is not an ordinary file", name));
    if (!options_.resume) {
        throw InputError(
            fmt::format("{} exists: add --resume to continue from it, or remove it to start again", name));
    }
    std::ifstream file(options_.checkpoint, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + name);
    try {
        resumed_capped_samples_ = read_checkpoint(file, identity_, film_);
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot resume from {}: {}", name, error.what()));
    }
    std::uint32_t tile = 0;
    for (const Film::TileState& state : film_.tile_states())
        resumed_samples_ += state.samples.count() * film_.grid().pixels(tile++);
    if (!options_.quiet) note(fmt::format("resuming from {}, at {} spp", name, film_.spp()));
}

void Checkpointer::update(const RenderStatus& status, Progress& progress) {
    if (options_.checkpoint.empty()) return;
    if (saving_.valid()) {
        if (saving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
        // A disk that stays full all night is reported once.
        const std::string previous = std::exchange(last_warning_, saving_.get());
        if (last_warning_ != previous) {
            progress.clear();
            last_warning_.empty() ? note("equilux: saving works again") : warn(last_warning_);
        }
    }
    const double now = seconds_since_launch();
    if (now < last_start_ + options_.checkpoint_seconds || status.samples == saved_samples_) return;
    last_start_ = now;
    saving_ = std::async(std::launch::async, [this, status] {
        const std::string warning = save(status), other_warning = refresh_pictures();
        return warning.empty() ? other_warning : warning;
    });
}

void Checkpointer::finish(const RenderStatus& status) {
    if (options_.checkpoint.empty() || status.samples == 0) return;
    if (saving_.valid()) saving_.wait();
    if (const std::string warning = save(status); !warning.empty()) warn(warning);
}

std::string Checkpointer::save(const RenderStatus& status) {
    try {
        save_checkpoint(options_.checkpoint, identity_, film_,
                        resumed_capped_samples_ + status.capped_samples);
        saved_samples_ = status.samples;
        return {};
    } catch (const std::exception& error) {
        return fmt::format("{}; the previous checkpoint, if any, is kept", error.what());
    }
}

std::string Checkpointer::refresh_pictures() const {
    try {
        // Denoising would cost more than all the rest, so it waits for the end.
        const Image image = options_.layers ? film_.snapshot() : without_passes(film_.snapshot());
        for (const fs::path& output : options_.outputs) {
            // A pipe can take only one picture, the last.
            if (!fs::is_other(output)) write_image(output, image, options_.display, /*draft=*/true);
        }
        return {};
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace equilux
