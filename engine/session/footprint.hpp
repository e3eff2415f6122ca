#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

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

private:
    std::string needs() const;

    TileGrid size_;
    bool has_passes_;
    std::uint64_t film_ = 0, traced_passes_ = 0, finishing_ = 0;
};

}  // namespace equilux
