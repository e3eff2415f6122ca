#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace equilux {

struct Model;

enum class Interpolation { Step, Linear, CubicSpline };

/// A value of `width` numbers that changes with time. It holds still before the first key and after the last.
struct Keyframes {
    std::vector<float> times;  ///< In seconds, never falling. There is at least one.
    /// For each key its value, or for a spline its incoming tangent, its value and its outgoing tangent.
    std::vector<float> values;
    std::size_t width = 1;
    Interpolation interpolation = Interpolation::Linear;
    bool is_rotation = false;  ///< A quaternion, which turns at an even rate and the shorter way round.

    void append_value_at(double time, std::vector<double>& numbers) const;
};

/// One animated thing in a model. Its inputs' values are joined and given to `apply`.
struct Track {
    std::string target;  ///< Tracks with the same target would undo each other.
    std::vector<std::shared_ptr<const Keyframes>> inputs;
    std::function<void(Model&, std::span<const double>)> apply;
};

struct Animation {
    std::string name;
    std::vector<Track> tracks;

    /// The time of its last key.
    double duration() const;
    /// Changes the model's nodes, lights, cameras and materials. The model must then be flattened.
    void apply(Model& model, double time) const;
};

}  // namespace equilux
