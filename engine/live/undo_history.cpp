#include "engine/live/undo_history.hpp"

#include <algorithm>
#include <utility>

namespace equilux {

namespace {

constexpr double one_move_seconds = 1;

/// Each step copies the spheres and an edited model's nodes, so a huge scene keeps fewer.
std::size_t step_limit(const Scene& scene) {
    constexpr std::size_t most_bytes = std::size_t{512} << 20U;
    std::size_t largest_model = 0;
    for (const PlacedModel& placed : scene.models) {
        largest_model = std::max(largest_model, placed.model->nodes.size() * sizeof(Node) +
                                                    placed.model->instances.size() * sizeof(Instance));
    }
    const std::size_t bytes = sizeof(Shot) + scene.spheres.size() * sizeof(Sphere) +
                              2 * scene.models.size() * sizeof(PlacedModel) + largest_model;
    return std::clamp<std::size_t>(most_bytes / bytes, 1, 200);
}

}  // namespace

void UndoHistory::record(const Shot& shot, double seconds) {
    Shot& last = steps_[present_];
    if (shot == last) return;
    const Camera before = std::exchange(last.scene.camera, shot.scene.camera);
    const bool only_camera = shot == last;
    const bool continues = only_camera && camera_moved_at_ && seconds < *camera_moved_at_ + one_move_seconds;
    camera_moved_at_ = only_camera ? std::optional(seconds) : std::nullopt;
    if (continues) return;
    last.scene.camera = before;
    steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(present_) + 1, steps_.end());
    steps_.push_back(shot);
    while (steps_.size() > step_limit(shot.scene) + 1) steps_.pop_front();
    present_ = steps_.size() - 1;
}

const Shot& UndoHistory::undo() {
    camera_moved_at_.reset();
    return steps_[can_undo() ? --present_ : present_];
}

const Shot& UndoHistory::redo() {
    camera_moved_at_.reset();
    return steps_[can_redo() ? ++present_ : present_];
}

}  // namespace equilux
