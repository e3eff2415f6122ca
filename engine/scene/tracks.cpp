// What each kind of track does to a model.

#include <algorithm>

#include "engine/scene/hierarchy.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

namespace {

using Numbers = std::span<const double>;

float limited(double value, double least = -largest_magnitude, double most = largest_magnitude) {
    return std::isnan(value) ? 0 : static_cast<float>(std::clamp(value, least, most));
}

Rgb scaled_colour(Numbers n, double factor, double most = largest_magnitude) {
    return {limited(n[0] * factor, 0, most), limited(n[1] * factor, 0, most),
            limited(n[2] * factor, 0, most)};
}

void aim_node(Model& model, std::size_t node, std::size_t target) {
    const Transform above = transform_above(model, node);
    const Vec3 place = transform_above(model, target).point(model.nodes[target].local_transform().origin);
    if (!above.is_invertible() || place == above.origin) return;
    model.nodes[node].matrix =
        above.inverse() * Transform::looking(above.origin, place - above.origin, Camera{}.up);
}

/// Beyond the lowest and the highest level of a series, the weights go on as they were going.
double shape_weight(Numbers n) {
    const double level = n[0], rise = n[2], peak = n[3], fall = n[4];
    const auto is_end = [&](double place) { return place == n[5] || place == n[6]; };
    const double rising = (level - rise) / (peak - rise);
    if (rising <= 1 || fall == peak) return is_end(rise) ? rising : std::max(0.0, rising);
    const double falling = (fall - level) / (fall - peak);
    return is_end(fall) ? falling : std::max(0.0, falling);
}

void apply_to_node(const Track& track, Numbers n, Model& model) {
    using enum TrackKind;
    Node& node = model.nodes[track.index];
    if (track.kind <= Scale) node.split_matrix();
    if (track.kind == Translation) node.translation = {n[0], n[1], n[2]};
    if (track.kind == Rotation) node.rotation = {n[0], n[1], n[2], n[3]};
    if (track.kind == Scale) node.scale = {n[0], n[1], n[2]};
    if (track.kind == Steps) node.matrix = product_of(track.steps, n);
    if (track.kind == Aim) aim_node(model, track.index, static_cast<std::size_t>(n[0]));
    if (track.kind == Visible) node.visible = n[0] != 0;
    if (track.kind == MorphWeights) {
        node.morph_weights.clear();
        for (const double weight : n) node.morph_weights.push_back(limited(weight));
    }
    if (track.kind == ShapeWeight)
        node.morph_weights[static_cast<std::size_t>(n[1])] = limited(shape_weight(n));
}

void apply_to_camera(TrackKind kind, Numbers n, Camera& camera) {
    const auto set_angle = [&](double angle) {
        if (!std::isnan(angle)) camera.field_of_view = std::clamp(degrees(angle), 1e-6, 179.0);
    };
    using enum TrackKind;
    if (kind == FieldOfView)
        set_angle(n[2] == 1 ? n[0] * n[1] : 2 * std::atan(std::tan(n[0] * n[1] / 2) * n[2]));
    if (kind == FocalLength) set_angle(2 * std::atan(n[1] / n[0] / 2));
    if (kind == OrthographicHeight)
        camera.orthographic_height = std::clamp(std::abs(n[0] * n[1]), smallest_magnitude, largest_magnitude);
    if (kind == Clipping) camera.clipping = ClippingPlanes::within_range(n[0], n[1]);
}

void apply_to_lamp(TrackKind kind, Numbers n, SceneLamp& lamp) {
    if (kind == TrackKind::LampIntensity) lamp.intensity = scaled_colour(n, n[3] / n[4]);
    if (kind == TrackKind::LampRange) lamp.range = limited(n[0], 0);
    if (kind == TrackKind::LampCone) {
        lamp.outer_angle = limited(n[1] * n[2], 0, radians(90));
        lamp.inner_angle = limited(n[0] * n[2], 0, lamp.outer_angle);
    }
}

void apply_to_material(TrackKind kind, Numbers n, MeshMaterial& material) {
    if (kind == TrackKind::Colour) {
        material.colour = scaled_colour(n, 1, 1);
        if (material.alpha_mode != AlphaMode::Opaque) material.opacity = limited(n[3], 0, 1);
    }
    if (kind == TrackKind::Emission) material.emission = scaled_colour(n, n[3]);
    if (kind == TrackKind::Parameter) {
        const MaterialParameter& parameter = material_parameters()[static_cast<std::size_t>(n.back())];
        std::vector<float> values;
        for (const double value : n.first(n.size() - 2))
            values.push_back(limited(value * n[n.size() - 2], parameter.least, parameter.most));
        parameter.set(material, values);
    }
    if (kind == TrackKind::TextureTransform) {
        (material.*material_maps()[static_cast<std::size_t>(n.back())].member)
            .transform({limited(n[0]), limited(n[1])}, n[2], {limited(n[3]), limited(n[4])});
    }
}

}  // namespace

void apply_track(const Track& track, std::span<const double> values, Model& model) {
    if (track.kind >= TrackKind::Colour) {
        apply_to_material(track.kind, values, model.materials[track.index]);
    } else if (track.kind >= TrackKind::LampIntensity) {
        apply_to_lamp(track.kind, values, model.node_lights[track.index]);
    } else if (track.kind >= TrackKind::FieldOfView) {
        apply_to_camera(track.kind, values, model.node_cameras[track.index].camera);
    } else {
        apply_to_node(track, values, model);
    }
}

}  // namespace equilux
