#include "engine/io/blend/movements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace equilux::blender {

namespace {

Vec3 between(Vec3 from, Vec3 to, double part) {
    return from + (to - from) * part;
}

Node split(const Transform& place) {
    Node node{.matrix = place};
    node.split_matrix();
    return node;
}

Transform rotation_of(const Transform& place) {
    const auto [x, y, z, real] = split(place).rotation;
    return Transform::compose({1, 1, 1}, {x, y, z}, real, {});
}

/// The way from one place to the next.
class Stride {
public:
    // With a scale of zero a place has no rotation, so it takes the other's.
    Stride(const Transform& from, const Transform& to)
        : rotation_(rotation_of(from.is_invertible() ? from : to)), from_(rotation_.inverse() * from) {
        const Transform last = to.is_invertible() ? rotation_of(to) : rotation_;
        to_ = last.inverse() * to;
        from_.origin = from.origin;
        to_.origin = to.origin;
        const auto [x, y, z, real] = split(last * rotation_.inverse()).rotation;
        const Vec3 imaginary{x, y, z};
        if (length(imaginary) == 0) return;
        axis_ = unit(imaginary);
        angle_ = degrees(2 * std::atan2(std::copysign(length(imaginary), real), std::abs(real)));
    }

    Transform at(double part) const {
        const Transform stretch{between(from_.x, to_.x, part), between(from_.y, to_.y, part),
                                between(from_.z, to_.z, part)};
        Transform place = Transform::turn(axis_, angle_ * part) * rotation_ * stretch;
        place.origin = between(from_.origin, to_.origin, part);
        return place;
    }

private:
    Transform rotation_;
    Transform from_, to_;  // without their rotations
    Vec3 axis_{0, 0, 1};
    double angle_ = 0;
};

/// The last key before the middle of a step, and the share of the way from there to the next.
std::pair<std::size_t, double> key_before(std::size_t step, std::size_t steps, std::size_t keys) {
    const double time =
        (static_cast<double>(step) + 0.5) * static_cast<double>(keys - 1) / static_cast<double>(steps);
    return {static_cast<std::size_t>(time), time - std::floor(time)};
}

std::vector<Transform> path_through(const std::vector<Transform>& keys, std::size_t steps) {
    std::vector<Stride> strides;
    for (std::size_t i = 1; i < keys.size(); ++i) strides.emplace_back(keys[i - 1], keys[i]);
    std::vector<Transform> path(steps);
    for (std::size_t step = 0; step < steps; ++step) {
        const auto [key, part] = key_before(step, steps, keys.size());
        path[step] = strides[key].at(part);
        // An instance cannot be left out of one step, so at a scale of zero it is a speck.
        if (!path[step].is_invertible())
            path[step] = Placement{.scale{1e-6, 1e-6, 1e-6}, .position = path[step].origin}.transform();
    }
    return path;
}

std::vector<Camera> cameras_through(const std::vector<Camera>& keys, std::size_t steps) {
    std::vector<Transform> places(keys.size());
    std::ranges::transform(keys, places.begin(), [](const Camera& key) {
        return Transform::looking(key.eye, key.target - key.eye, key.up);
    });
    std::vector<Camera> cameras;
    for (const Transform& place : path_through(places, steps)) {
        const auto [key, part] = key_before(cameras.size(), steps, keys.size());
        Camera& camera = cameras.emplace_back(keys[keys.size() / 2]);
        camera.target = place.origin - place.z * length(camera.target - camera.eye);
        camera.eye = place.origin;
        camera.up = place.y;
        camera.field_of_view = std::lerp(keys[key].field_of_view, keys[key + 1].field_of_view, part);
    }
    return cameras;
}

}  // namespace

std::shared_ptr<const Motion> motion_of(const Movements& movements, const std::vector<PlacedModel>& models) {
    // Each step costs a transform for every instance that moves, so a crowd gets fewer.
    const std::size_t affordable = std::bit_floor((std::size_t{1} << 21) / (movements.places.size() + 1));
    Motion motion{.steps = std::clamp<std::size_t>(affordable, 16, Motion::most_steps)};
    const std::vector<Camera>& cameras = movements.cameras;
    if (std::ranges::any_of(cameras, [&](const Camera& key) { return key != cameras.front(); }))
        motion.cameras = cameras_through(cameras, motion.steps);
    std::size_t first_node = 0;
    for (std::size_t number = 0; number < models.size() && !movements.places.empty(); ++number) {
        const Model& model = *models[number].model;
        for (std::size_t i = 0; i < model.instances.size(); ++i) {
            const auto keys =
                movements.places.find({first_node + model.instances[i].node, model.instances[i].copy});
            if (keys != movements.places.end())
                motion.paths[{number, i}] = path_through(keys->second, motion.steps);
        }
        first_node += model.nodes.size();
    }
    if (motion.cameras.empty() && motion.paths.empty()) return nullptr;
    return std::make_shared<const Motion>(std::move(motion));
}

}  // namespace equilux::blender
