#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/scene/transform_steps.hpp"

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

    /// Writes `width` numbers.
    void value_at(double time, std::span<double> numbers) const;
};

/// What a track changes, and the numbers that it takes. apply_track() counts on the order of the groups.
enum class TrackKind {
    // Of a node.
    Translation,
    Rotation,  ///< A quaternion.
    Scale,
    Steps,  ///< Those of Track::steps in turn.
    Aim,    ///< The node that its -z is turned towards.
    Visible,
    MorphWeights,
    /// A level; a morph target; the levels at which its weight rises from 0, is 1, and is 0 again; and the
    /// two ends of its series.
    ShapeWeight,
    // Of a node's camera.
    FieldOfView,  ///< The angle, its unit in radians, and the picture's height over the side that it spans.
    FocalLength,  ///< That, and the film's height in the same unit.
    OrthographicHeight,  ///< A length, and what to multiply it by.
    Clipping,
    // Of a node's lamp.
    LampIntensity,  ///< A colour, a factor and a divisor.
    LampRange,
    LampCone,  ///< The inner and the outer angle, and their unit in radians.
    // Of a material.
    Colour,            ///< With an opacity.
    Emission,          ///< A colour and a factor.
    Parameter,         ///< Its values, a factor, and its place in material_parameters().
    TextureTransform,  ///< As Texture::transform() takes them, and a place in material_maps().
};

struct TrackInput {
    std::shared_ptr<const Keyframes> keys;
    std::size_t first = 0;  ///< The first of the track's numbers that it replaces.
};

/// One animated thing in a model.
struct Track {
    std::string target;  ///< Tracks with the same target would undo each other.
    TrackKind kind = TrackKind::Translation;
    int index = 0;  ///< Into the model's nodes, node_cameras, node_lights or materials.
    std::vector<double> numbers;
    std::vector<TrackInput> inputs;
    std::vector<TransformStep> steps;
};

/// Gives the track's target the value that `values` stand for. They are laid out as its own numbers are.
void apply_track(const Track& track, std::span<const double> values, Model& model);

struct Animation {
    std::string name;
    std::vector<Track> tracks;

    /// The time of its last key.
    double duration() const;
    /// Changes the model's nodes, lights, cameras and materials. The model must then be flattened.
    void apply(Model& model, double time) const;
};

}  // namespace equilux
