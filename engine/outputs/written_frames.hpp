#pragma once

#include <cstdint>

#include "engine/checkpoint/identity.hpp"
#include "engine/options/settings.hpp"

// Telling whether the files that are already there are the frame that is asked for.

namespace equilux {

/// A digest of one frame's scene, and of the settings that show in its files.
std::uint64_t frame_stamp(SceneDigester& digester, const Scene& scene, const RenderSettings& settings);

/// The same, for a scene at rest and settings that ask for one frame of it.
std::uint64_t stamp_of_only_frame(const Scene& scene, const RenderSettings& settings);

/// From best to worst.
enum class WrittenFrame {
    Same,
    Unstamped,  ///< As from release 0.2, but all that its files tell agrees.
    Missing,    ///< Or cut short.
    Different,
};

/// The worst among the outputs. The settings are the frame's own, with its stamp.
WrittenFrame check_written_frame(const Scene& scene, const RenderSettings& settings);

}  // namespace equilux
