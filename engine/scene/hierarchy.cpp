#include "engine/scene/hierarchy.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

void make_nodes(Model& model) {
    for (const Instance& instance : model.instances) {
        model.nodes.push_back({.name = model.meshes[instance.mesh].name,
                               .matrix = instance.transform,
                               .mesh = static_cast<int>(instance.mesh)});
    }
    for (const SceneLamp& light : model.lights) {
        model.nodes.push_back({.matrix = Transform::looking(light.position, light.direction, light.up),
                               .light = static_cast<int>(model.node_lights.size())});
        model.node_lights.push_back(light);
    }
    for (const auto& [name, camera, aspect] : model.cameras) {
        model.nodes.push_back(
            {.name = name,
             .matrix = Transform::looking(camera.eye, camera.target - camera.eye, camera.up),
             .camera = static_cast<int>(model.node_cameras.size())});
        model.node_cameras.push_back({name, camera, length(camera.target - camera.eye), aspect});
    }
}

class Flattener {
public:
    explicit Flattener(Model& model)
        : model_(model),
          transforms_(node_transforms(model)),
          old_meshes_(model.meshes),
          old_poses_(std::exchange(model.poses, {})) {}

    void run() {
        model_.meshes.keep_first(old_meshes_.size() - old_poses_.size());
        model_.instances.clear();
        model_.lights.clear();
        model_.cameras.clear();
        std::vector<bool> visible;
        for (const Node& node : model_.nodes) {
            const auto index = static_cast<int>(visible.size());
            visible.push_back(node.visible && (node.parent < 0 || visible[node.parent]));
            const Transform& transform = transforms_[index];
            if (visible.back() && node.mesh >= 0) add_instances(node, index);
            if (!transform.is_invertible()) continue;
            if (node.camera >= 0)
                model_.cameras.push_back(camera_at(model_.node_cameras[node.camera], transform));
            if (visible.back() && node.light >= 0) {
                SceneLamp& light = model_.lights.emplace_back(model_.node_lights[node.light]);
                light.position = transform.origin;
                light.direction = unit(transform.z) * -1;
                light.up = unit(transform.y);
            }
        }
    }

private:
    void add_instances(const Node& node, int index) {
        auto [pose, transform] = pose_at(model_, index, transforms_);
        const auto mesh =
            static_cast<std::uint32_t>(pose == Pose{node.mesh} ? node.mesh : add_pose(std::move(pose)));
        for (std::uint32_t copy = 0; copy < std::max<std::size_t>(node.copies.size(), 1); ++copy) {
            const Transform place = node.copies.empty() ? transform : transform * node.copies[copy];
            if (place.is_invertible()) model_.instances.push_back({mesh, place, index, copy});
        }
    }

    /// Returns the index of the posed mesh. One that has not changed is kept, and so is not packed again.
    std::size_t add_pose(Pose pose) {
        const std::size_t number = model_.poses.size(), index = model_.meshes.size();
        if (number < old_poses_.size() && old_poses_[number] == pose) {
            model_.meshes.share(old_meshes_, index);
        } else {
            model_.meshes.push_back(posed_mesh(model_.meshes[pose.mesh], pose));
        }
        model_.poses.push_back(std::move(pose));
        return index;
    }

    Model& model_;
    std::vector<Transform> transforms_;
    SharedList<Mesh> old_meshes_;
    std::vector<Pose> old_poses_;
};

}  // namespace

std::vector<Transform> node_transforms(const Model& model) {
    std::vector<Transform> transforms;
    transforms.reserve(model.nodes.size());
    for (const Node& node : model.nodes)
        transforms.push_back((node.parent < 0 ? Transform{} : transforms[node.parent]) *
                             node.local_transform());
    return transforms;
}

std::pair<Pose, Transform> pose_at(const Model& model, std::size_t node_index,
                                   std::span<const Transform> transforms) {
    const Node& node = model.nodes[node_index];
    Transform transform = transforms[node_index];
    Pose pose{node.mesh};
    const Mesh& rest = model.meshes[node.mesh];
    if (!rest.morph_targets.empty() &&
        std::ranges::any_of(node.morph_weights, [](float weight) { return weight != 0; })) {
        pose.morph_weights = node.morph_weights;
    }
    if (node.skin >= 0 && !rest.influences.empty() && !model.skins[node.skin].empty()) {
        // Only the joints place a skinned mesh. Its floats are measured from the first, to keep their
        // detail.
        const Skin& skin = model.skins[node.skin];
        transform = {.origin = transforms[skin.front().node].origin};
        const Transform inverse = transform.inverse();
        for (const Joint& joint : skin)
            pose.joints.push_back(inverse * transforms[joint.node] * joint.inverse_bind);
    }
    return {std::move(pose), transform};
}

Transform transform_above(const Model& model, std::size_t node) {
    Transform above;
    for (int parent = model.nodes[node].parent; parent >= 0; parent = model.nodes[parent].parent)
        above = model.nodes[parent].local_transform() * above;
    return above;
}

void aim_cameras(Model& model) {
    if (model.cameras.empty() || model.instances.empty()) return;
    const Bounds bounds = model_bounds(model);
    const std::vector<Transform> transforms = node_transforms(model);
    for (std::size_t node = 0; node < transforms.size(); ++node) {
        if (model.nodes[node].camera < 0 || !transforms[node].is_invertible()) continue;
        NodeCamera& source = model.node_cameras[model.nodes[node].camera];
        const Camera camera = camera_at(source, transforms[node]).camera;
        source.target_distance = std::max(dot(bounds.centre() - camera.eye, camera.target - camera.eye),
                                          length(bounds.high - bounds.low) / 8);
    }
    flatten(model);
}

NamedCamera camera_at(const NodeCamera& source, const Transform& transform) {
    Camera camera = source.camera;
    camera.eye = transform.origin;
    camera.target = camera.eye - unit(transform.z);
    if (source.target_distance > 0)
        camera.target = camera.eye + (camera.target - camera.eye) * source.target_distance;
    camera.up = unit(transform.y);
    // A level camera gets the world's up, which gives the same picture and stays level when it is moved.
    if (std::abs(unit(transform.x).y) < 1e-6 && camera.up.y > 1e-3) camera.up = Camera{}.up;
    return {source.name, camera, source.aspect};
}

void flatten(Model& model) {
    if (model.nodes.empty()) make_nodes(model);
    Flattener(model).run();
}

void change_models(Scene& scene, const std::function<bool(Model&)>& edit) {
    std::map<std::shared_ptr<const Model>, std::shared_ptr<const Model>> edited;
    const auto visit = [&](std::shared_ptr<const Model>& own) {
        if (!own) return;
        const auto [entry, is_new] = edited.try_emplace(own, own);
        if (is_new) {
            Model model = *own;
            if (model.nodes.empty()) flatten(model);
            if (!edit(model)) return;
            flatten(model);
            entry->second = std::make_shared<const Model>(std::move(model));
        }
        own = entry->second;
    };
    for (PlacedModel& placed : scene.models) visit(placed.model);
    for (Sphere& sphere : scene.spheres) visit(sphere.surface);
}

Camera placed_camera(Camera camera, const Transform& placement) {
    camera.eye = placement.point(camera.eye);
    camera.target = placement.point(camera.target);
    camera.up = placement.direction(camera.up);
    const double scale = std::cbrt(std::abs(placement.determinant()));
    for (double* size : {&camera.orthographic_height, &camera.lens_radius, &camera.focus_distance,
                         &camera.clipping.near_plane, &camera.clipping.far_plane})
        *size *= scale;
    return camera;
}

}  // namespace equilux
