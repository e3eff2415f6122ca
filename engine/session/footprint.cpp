#include "engine/session/footprint.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/film/denoise.hpp"
#include "engine/options/pass_kinds.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

// In bytes for each channel of a pixel.
constexpr std::uint64_t film_bytes = 8;
constexpr std::uint64_t finishing_bytes = 8;  // a snapshot in floats, and a file being made of it

// Asking the system takes longer than making so small a film.
constexpr std::uint64_t too_small_to_check = 8 << 20;

}  // namespace

Footprint::Footprint(const RenderSettings& settings, int channels)
    : size_(settings.picture_size()), has_passes_(!settings.passes.empty()) {
    values_ = std::uint64_t{size_.count()} * tile_pixels * channels;
    film_ = values_ * film_bytes;
    finishing_ = values_ * finishing_bytes;
    for (const std::string& name : std::set(settings.passes.begin(), settings.passes.end())) {
        const std::uint64_t pass = size_.pixels() * channels_of_pass(name).size() * sizeof(float);
        (pass_kind(name).is_traced ? traced_passes_ : finishing_) += pass;
        if (settings.caller_copies_passes) finishing_ += pass;
    }
    if (std::ranges::any_of(settings.passes,
                            [](const std::string& name) { return pass_kind(name).is_rendered_apart; }))
        finishing_ += film_;
    if (settings.denoise) finishing_ += least_denoising_bytes(size_.pixels());
}

Footprint::Footprint(const RenderSettings& settings) : Footprint(settings, channels_for(settings)) {}

std::uint64_t Footprint::bytes(Part from) const {
    return (from <= Part::Film ? film_ : 0) + (from <= Part::TracedPasses ? traced_passes_ : 0) + finishing_;
}

void Footprint::require(Part from) const {
    if (bytes() < too_small_to_check) return;
    const std::uint64_t available = os::available_memory(), held = bytes() - bytes(from);
    if (bytes(from) <= available) return;
    throw InputError(
        fmt::format("{}, over the limit of the memory available, {} MiB", needs(), (available + held) >> 20));
}

void Footprint::require_room_for_devices() const {
    if (bytes() >= too_small_to_check && bytes() > os::available_memory())
        throw InputError(needs() + ", which leaves the devices too little of the memory available");
}

std::string Footprint::needs() const {
    return fmt::format("--size: {}x{}{} needs {} MiB", size_.width, size_.height,
                       has_passes_ ? " with those --passes" : "", bytes() >> 20);
}

MemoryReserve Footprint::reserve_finishing() const {
    require(Part::Finishing);
    return MemoryReserve(new std::byte[finishing_]);
}

bool Footprint::is_worth_clearing_early() const {
    return bytes() >= too_small_to_check && pictures_that_fit() >= 8;
}

std::uint64_t Footprint::pictures_that_fit() const {
    return os::available_memory() / bytes();
}

}  // namespace equilux
