#include "engine/outputs/optical_flow.hpp"

#include <map>

#include "engine/scene/names.hpp"

namespace equilux {

namespace {

/// What an instance is known by from one scene to the next: its object's name, which of that object's nodes
/// it has, and which of that node's copies it is. Its place in the model changes when something before it is
/// hidden or removed, and so does its node's in a Blender file.
using InstanceKey = std::tuple<std::string, int, std::size_t>;

void for_each_keyed_instance(const Scene& scene, const auto& visit) {
    const SceneObjects objects(scene.models);
    for (std::size_t model = 0; model < scene.models.size(); ++model) {
        const PlacedModel& placed = scene.models[model];
        const Transform placement = placed.placement.transform();
        std::map<std::uint32_t, int> node_counts;
        std::vector<int> ranks;
        for (const std::uint32_t object : objects.of_nodes[model]) ranks.push_back(node_counts[object]++);
        std::map<int, std::size_t> copies;
        for (const Instance& instance : placed.model->instances) {
            visit(model,
                  InstanceKey{objects.names[objects.of_instance(model, instance)],
                              instance.node < 0 ? -1 : ranks[instance.node], copies[instance.node]++},
                  placed.model->meshes[instance.mesh], placement * instance.transform);
        }
    }
}

}  // namespace

OpticalFlow::OpticalFlow(const Scene& scene, std::shared_ptr<const Scene> next,
                         const RenderSettings& settings)
    : scene_(scene),
      next_(std::move(next)),
      projector_(scene.camera, settings),
      next_projector_(next_->camera, settings),
      instances_(scene.models.size()) {
    std::map<InstanceKey, Placed> later;
    for_each_keyed_instance(*next_, [&](std::size_t, const InstanceKey& key, const Mesh& mesh,
                                        const Transform& place) { later[key] = {&mesh, place}; });
    for_each_keyed_instance(
        scene_, [&](std::size_t model, const InstanceKey& key, const Mesh& mesh, const Transform& place) {
            const Placed now{&mesh, place};
            const auto found = later.find(key);
            Placed then = found == later.end() ? now : found->second;
            // Another mesh has taken its name, so no vertex can be followed.
            if (then.mesh->positions.size() != mesh.positions.size()) then = now;
            instances_[model].emplace_back(now, then);
        });
}

Vec3 OpticalFlow::movement_of(const SeenPoint& seen, const SurfaceNames& names) const {
    const RayHit& hit = seen.hit;
    if (hit.id < kernel::FIRST_TRIANGLE) {
        if (next_->spheres.size() != scene_.spheres.size()) return {};
        const Sphere &now = scene_.spheres[names.sphere(hit.id)],
                     &then = next_->spheres[names.sphere(hit.id)];
        return then.centre - now.centre + (seen.position - now.centre) * (then.radius / now.radius - 1);
    }
    const SurfaceNames::MeshPoint point = names.mesh_point(hit.id, hit.instance, hit.u, hit.v);
    if (point.model == instances_.size()) return {};
    const auto position_in = [&](const Mesh& mesh) {
        Vec3 sum;
        for (int corner = 0; corner < 3; ++corner)
            sum = sum + to_vec3(mesh.positions[point.triangle->corners[corner]]) * point.weights[corner];
        return sum;
    };
    const auto& [now, then] = instances_[point.model][point.instance];
    // The point lies on the mesh as it was displaced. If that was diced, the scene's own lacks its vertices.
    const bool is_diced = point.mesh->positions.size() != now.mesh->positions.size();
    const Vec3 place = position_in(*point.mesh),
               change = is_diced ? Vec3{} : position_in(*then.mesh) - position_in(*now.mesh);
    return then.transform.point(place + change) - now.transform.point(place);
}

Float2 OpticalFlow::at(const SeenPoint& seen, const SurfaceNames& names) const {
    const bool is_background = seen.hit.id < 0;
    const auto from =
        is_background ? projector_.of_direction(seen.direction) : projector_.of_point(seen.position);
    const auto to = is_background ? next_projector_.of_direction(seen.direction)
                                  : next_projector_.of_point(seen.position + movement_of(seen, names));
    if (!from || !to) return {};
    return {static_cast<float>((*to)[0] - (*from)[0]), static_cast<float>((*to)[1] - (*from)[1])};
}

}  // namespace equilux
