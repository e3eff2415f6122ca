#pragma once

#include <deque>

#include "engine/live/shot.hpp"

namespace equilux {

/// The states that a shot has been in.
class UndoHistory {
public:
    explicit UndoHistory(Shot first) { steps_.push_back(std::move(first)); }

    /// Adds a step if the shot has changed, and forgets what could be redone. Camera moves that follow each
    /// other closely, as a wheel's or a held key's do, make one step.
    void record(const Shot& shot, double seconds);

    bool can_undo() const { return present_ > 0; }
    bool can_redo() const { return present_ + 1 < steps_.size(); }
    /// Each returns the state to show, which is the present one if there is no step that way.
    const Shot& undo();
    const Shot& redo();

private:
    std::deque<Shot> steps_;
    std::size_t present_ = 0;
    std::optional<double> camera_moved_at_;  // if that is all that the last step did
};

}  // namespace equilux
