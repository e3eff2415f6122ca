#pragma once

// What the extension is told of a render.

#include <chrono>

#include "app/blender/server/channel.hpp"
#include "engine/film/image.hpp"
#include "engine/session/session.hpp"

namespace equilux::blender {

/// Its "report" is the one that --report writes, with each device's rate and share.
void send_progress(const Channel& channel, const Session& session, const RenderStatus& status,
                   bool denoising = false);

/// Its "pixels" are premultiplied RGBA in rows from the bottom, as Blender's are. Each pass is an array too.
void send_picture(const Channel& channel, const Image& image, Json header);

/// Throws, with each device's reason, if none is left.
void require_devices(const RenderStatus& status);

/// Says when a growing picture should be sent again: often at first, and never at much cost to the render.
class PicturePace {
public:
    void send_if_due(const auto& send) {
        const auto start = Clock::now();
        if (start < due_) return;
        send();
        const Seconds cost = Clock::now() - start, age = start - born_;
        due_ = Clock::now() + std::max(cost * 20, std::clamp(age / 4, Seconds(0.1), Seconds(4)));
    }

private:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;

    Clock::time_point born_ = Clock::now();
    std::chrono::time_point<Clock, Seconds> due_;
};

}  // namespace equilux::blender
