#pragma once

#include "engine/session/session.hpp"

namespace equilux {

struct SequenceListener {
    Listener render;
    std::function<void(int frame, FrameRange all)> on_begin = [](int, FrameRange) {};
    std::function<void(const FrameReport&)> on_written = [](const FrameReport&) {};
};

struct SequenceResult {
    Report report;  ///< The frames' totals. It lists them if the settings ask for a report.
    int written = 0, skipped = 0;
    bool faultless = true;
    std::vector<std::filesystem::path> partial_files;  ///< Of a frame that was cut short.
};

/// Renders and writes the frames of settings for which numbers_its_frames() holds. While the devices are on
/// one frame, other threads pack the next and finish the last. A frame's files appear only once it is
/// complete, and --resume goes by their stamps. It stops at a frame that cannot be written.
SequenceResult render_sequence(Session& session, Scene scene, const RenderSettings& settings,
                               const SequenceListener& listener);

}  // namespace equilux
