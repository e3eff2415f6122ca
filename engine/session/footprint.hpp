#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <vector>

#include "engine/options/settings.hpp"

namespace equilux {

/// Address space that is set aside and never touched, so that it costs no real memory.
using MemoryReserve = std::unique_ptr<std::byte[]>;  // NOLINT(*-avoid-c-arrays)

/// The memory that one picture takes on the host.
class Footprint {
public:
    /// Its parts, in the order in which they are allocated.
    enum class Part { Film, TracedPasses, Finishing };

    /// `channels` are the film's.
    Footprint(const RenderSettings& settings, int channels);
    /// Before the scene is known, which may add to them.
    explicit Footprint(const RenderSettings& settings);

    std::uint64_t bytes(Part from = Part::Film) const;
    /// Throws InputError unless that part and the later ones fit in the memory that is left.
    void require(Part from = Part::Film) const;
    /// For when a device has run out of memory: throws InputError if the picture takes more than is left.
    void require_room_for_devices() const;
    /// Sets aside what it takes to make the picture and write it. Throws as require() does, as when the
    /// OpenCL runtimes have taken it.
    MemoryReserve reserve_finishing() const;
    /// How many more such pictures would fit.
    std::uint64_t pictures_that_fit() const;

    /// Makes zeros on another thread, for the film or its snapshot. It gives none if the picture is too small
    /// to gain by that, or so large that they might be in the way.
    template <typename Value>
    std::future<std::vector<Value>> zeros_meanwhile() const {
        const std::size_t count = is_worth_clearing_early() ? values_ : 0;
        return std::async(count > 0 ? std::launch::async | std::launch::deferred : std::launch::deferred,
                          [count] { return std::vector<Value>(count); });
    }

private:
    bool is_worth_clearing_early() const;
    std::string needs() const;

    TileGrid size_;
    bool has_passes_;
    std::uint64_t values_ = 0, film_ = 0, traced_passes_ = 0, finishing_ = 0;
};

}  // namespace equilux
