#include "engine/scene/playback.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>

#include "engine/base/error.hpp"
#include "engine/scene/deformation.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

std::vector<const Animation*> playing(const Model& model, const std::string& wanted) {
    std::vector<const Animation*> chosen;
    std::set<std::string_view> targets;
    const auto is_taken = [&](const Track& track) { return targets.contains(track.target); };
    for (const Animation& animation : model.animations) {
        if (wanted.empty() ? std::ranges::any_of(animation.tracks, is_taken) : animation.name != wanted)
            continue;
        chosen.push_back(&animation);
        for (const Track& track : animation.tracks) targets.insert(track.target);
    }
    for (std::size_t i = 0; chosen.empty() && i < model.animations.size(); ++i) {
        if (std::to_string(i) == wanted) chosen.push_back(&model.animations[i]);
    }
    return chosen;
}

void require_animation(const Scene& scene, const std::string& wanted) {
    const auto has_it = [&](const PlacedModel& placed) { return !playing(*placed.model, wanted).empty(); };
    if (wanted.empty() || std::ranges::any_of(scene.models, has_it)) return;
    const std::vector<std::string> names = animation_names(scene);
    throw InputError(fmt::format("there is no animation '{}'; the scene has {}", wanted,
                                 names.empty() ? "none" : fmt::format("'{}'", fmt::join(names, "', '"))));
}

/// A turn about an upright axis.
class Turntable {
public:
    Turntable(const Scene& rest, double turns_per_second) : rate_(turns_per_second) {
        if (rate_ == 0) return;
        Bounds bounds;
        for (const PlacedModel& placed : rest.models) {
            const Bounds box = model_bounds(*placed.model, placed.placement.transform());
            if (box.empty()) continue;
            bounds.include(box.low);
            bounds.include(box.high);
        }
        if (!bounds.empty()) middle_ = {bounds.centre().x, 0, bounds.centre().z};
    }

    double degrees_at(double time) const { return 360 * std::remainder(rate_ * time, 1); }

    Transform at(double time) const {
        const Transform turn = Placement{.rotation{0, degrees_at(time), 0}}.transform();
        return Transform{.origin = middle_ - turn.point(middle_)} * turn;
    }

    void turn(PlacedModel& placed, double time) const {
        if (degrees_at(time) == 0) return;
        Placement& placement = placed.placement;
        if (placed.model->lights.empty() && placement.rotation.z == 0) {
            // The model stays shared with its other placements.
            placement.rotation.y += degrees_at(time);
            placement.position = at(time).point(placement.position);
            return;
        }
        const auto model = std::make_shared<Model>(*placed.model);
        const Transform within = placement.transform().inverse() * at(time) * placement.transform();
        for (Instance& instance : model->instances) instance.transform = within * instance.transform;
        placed.model = model;
    }

private:
    double rate_;
    Vec3 middle_;
};

/// The camera of a model that a scene is seen from.
struct Viewpoint {
    std::size_t model = 0;
    int node = -1;

    explicit Viewpoint(const Scene& scene) {
        const Camera& view = scene.camera;
        for (model = 0; model < scene.models.size(); ++model) {
            const Model& source = *scene.models[model].model;
            if (source.animations.empty() || source.node_cameras.empty()) continue;
            const std::vector<Transform> transforms = node_transforms(source);
            for (node = 0; node < std::ssize(source.nodes); ++node) {
                if (source.nodes[node].camera < 0) continue;
                // A saved scene holds its camera as text, so the last digits may differ.
                const Camera own = camera_of(source, transforms, scene.models[model].placement);
                if (length(own.eye - view.eye) <= 1e-6 * length(own.target - own.eye) &&
                    length(unit(own.target - own.eye) - unit(view.target - view.eye)) < 1e-6) {
                    at_rest_ = own;
                    return;
                }
            }
        }
        node = -1;
    }

    /// What was set on the scene's camera, such as a lens or another field of view, is kept.
    Camera follow(Camera view, const Model& posed, std::span<const Transform> transforms,
                  const Placement& placement) const {
        if (!transforms[node].is_invertible()) return view;
        const Camera now = camera_of(posed, transforms, placement);
        if (now == at_rest_) return view;
        view.target = now.eye + unit(now.target - now.eye) * length(view.target - view.eye);
        view.eye = now.eye;
        view.up = now.up;
        if (view.clipping == at_rest_.clipping) view.clipping = now.clipping;
        for (double Camera::* size : {&Camera::field_of_view, &Camera::orthographic_height}) {
            if (std::abs(view.*size - at_rest_.*size) <= 1e-6 * at_rest_.*size) view.*size = now.*size;
        }
        return view;
    }

private:
    Camera camera_of(const Model& source, std::span<const Transform> transforms,
                     const Placement& placement) const {
        return placed_camera(
            camera_at(source.node_cameras[source.nodes[node].camera], transforms[node]).camera,
            placement.transform());
    }

    Camera at_rest_;
};

/// Follows the camera and the instances through the shutter's interval.
class MotionTracer {
public:
    MotionTracer(const Scene& rest, const Playback& playback, const Turntable& turntable, double time)
        : rest_(rest), playback_(playback), turntable_(turntable), viewpoint_(rest), time_(time) {}

    std::shared_ptr<const Motion> trace(const Scene& posed) {
        // Each step costs a transform for every node and instance, so a very large scene gets fewer.
        constexpr std::size_t most_transforms = 1 << 21, fewest_steps = 16;
        std::size_t count = 1;
        for (const PlacedModel& placed : posed.models)
            count += std::max(placed.model->nodes.size(), placed.model->instances.size());
        motion_.steps = std::clamp(std::bit_floor(most_transforms / count), fewest_steps, Motion::most_steps);
        for (std::size_t index = 0; index < posed.models.size(); ++index)
            trace_model(index, *posed.models[index].model);
        if (is_still(motion_.cameras)) motion_.cameras.clear();
        std::erase_if(motion_.paths, [](const auto& entry) { return is_still(entry.second); });
        if (motion_.cameras.empty() && motion_.paths.empty()) return nullptr;
        return std::make_shared<const Motion>(std::move(motion_));
    }

private:
    static bool is_still(const auto& steps) {
        return std::ranges::adjacent_find(steps, std::ranges::not_equal_to{}) == steps.end();
    }

    void trace_model(std::size_t index, const Model& posed) {
        const std::vector<const Animation*> animations = playing(posed, playback_.animation);
        if (animations.empty() && playback_.turns_per_second == 0) return;
        const Placement& placement = rest_.models[index].placement;
        const std::vector<Transform> middle = node_transforms(posed);
        Model model = posed;
        for (std::size_t step = 0; step < motion_.steps; ++step) {
            const double part = (static_cast<double>(step) + 0.5) / static_cast<double>(motion_.steps);
            const double time = time_ + playback_.shutter * (part - 0.5);
            for (const Animation* animation : animations) animation->apply(model, time);
            const std::vector<Transform> transforms = node_transforms(model);
            if (viewpoint_.node >= 0 && viewpoint_.model == index)
                motion_.cameras.push_back(viewpoint_.follow(rest_.camera, model, transforms, placement));
            const Transform outer = turntable_.at(time) * placement.transform();
            for (std::size_t i = 0; i < posed.instances.size(); ++i) {
                const auto& [mesh, at_middle, node, copy] = posed.instances[i];
                Transform place = at_middle;
                if (node >= 0 && posed.nodes[node].skin < 0 && transforms[node] != middle[node])
                    place = transforms[node] * middle[node].inverse() * at_middle;
                // An instance cannot be left out of one step, so at a scale of zero it shrinks to a speck.
                if (!place.is_invertible())
                    place = at_middle * Placement{.scale{1e-6, 1e-6, 1e-6}}.transform();
                motion_.paths[{index, i}].push_back(outer * place);
            }
        }
    }

    const Scene& rest_;
    const Playback& playback_;
    const Turntable& turntable_;
    Viewpoint viewpoint_;
    double time_;
    Motion motion_;
};

void deform_models(Scene& scene, const Playback& playback, double time) {
    std::map<std::shared_ptr<const Model>, std::shared_ptr<const Model>> deformed;
    for (PlacedModel& placed : scene.models) {
        const auto [entry, is_new] = deformed.try_emplace(placed.model, placed.model);
        const std::vector<const Animation*> animations = playing(*placed.model, playback.animation);
        if (is_new && !animations.empty()) {
            const auto model = std::make_shared<Model>(*placed.model);
            add_deformation_keys(*model, animations, time - playback.shutter / 2,
                                 time + playback.shutter / 2);
            entry->second = model;
        }
        placed.model = entry->second;
    }
}

}  // namespace

Scene scene_at(const Scene& rest, double time, const Playback& playback) {
    require_animation(rest, playback.animation);
    Scene scene = rest;
    if (std::ranges::any_of(rest.models,
                            [](const PlacedModel& placed) { return !placed.model->animations.empty(); })) {
        change_models(scene, [&](Model& model) {
            const std::vector<const Animation*> animations = playing(model, playback.animation);
            for (const Animation* animation : animations) animation->apply(model, time);
            return !animations.empty();
        });
    }
    if (const Viewpoint viewpoint(rest); viewpoint.node >= 0) {
        const PlacedModel& placed = scene.models[viewpoint.model];
        scene.camera =
            viewpoint.follow(rest.camera, *placed.model, node_transforms(*placed.model), placed.placement);
    }
    const Turntable turntable(rest, playback.turns_per_second);
    if (playback.shutter > 0) {
        // Where nothing moves, a .blend's own motion stays.
        if (auto motion = MotionTracer(rest, playback, turntable, time).trace(scene))
            scene.motion = std::move(motion);
        deform_models(scene, playback, time);
    }
    for (PlacedModel& placed : scene.models) turntable.turn(placed, time);
    return scene;
}

double animation_duration(const Scene& scene, const std::string& animation) {
    require_animation(scene, animation);
    double last = 0;
    for (const PlacedModel& placed : scene.models) {
        for (const Animation* each : playing(*placed.model, animation))
            last = std::max(last, each->duration());
    }
    return last;
}

std::vector<std::string> animation_names(const Scene& scene) {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const PlacedModel& placed : scene.models) {
        for (std::size_t i = 0; i < placed.model->animations.size(); ++i) {
            const std::string& own = placed.model->animations[i].name;
            const std::string name = own.empty() ? std::to_string(i) : own;
            if (seen.insert(name).second) names.push_back(name);
        }
    }
    return names;
}

}  // namespace equilux
