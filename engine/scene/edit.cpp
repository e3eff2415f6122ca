#include "engine/scene/edit.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/error.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

/// Looks for one name, and remembers some others for the message if it is not found.
class Search {
public:
    Search(std::string_view kind, std::string_view wanted) : kind_(kind), wanted_(wanted) {}

    bool matches(const std::string& name) {
        constexpr std::size_t enough = 12;
        if (!name.empty() && seen_.size() < enough) seen_.insert(name);
        return name == wanted_;
    }

    [[noreturn]] void fail() const {
        throw InputError(fmt::format("there is no {} '{}'; {}", kind_, wanted_,
                                     seen_.empty()
                                         ? "none has a name"
                                         : fmt::format("the names include '{}'", fmt::join(seen_, "', '"))));
    }

private:
    std::string_view kind_, wanted_;
    std::set<std::string> seen_;
};

/// `visit` is given a model and a function that tests a name.
void edit_named(Scene& scene, Search search, const auto& visit) {
    const bool found = edit_models(scene, [&](Model& model) {
        bool matched = false;
        visit(model, [&](const std::string& name) { return search.matches(name) && (matched = true); });
        return matched;
    });
    if (!found) search.fail();
}

}  // namespace

bool edit_models(Scene& scene, const std::function<bool(Model&)>& edit) {
    std::map<std::shared_ptr<const Model>, std::shared_ptr<const Model>> edited;
    bool any = false;
    const auto visit = [&](std::shared_ptr<const Model>& own) {
        if (!own) return;
        const auto [entry, is_new] = edited.try_emplace(own, own);
        if (is_new) {
            Model model = *own;
            if (model.nodes.empty()) flatten(model);
            if (!edit(model)) return;
            flatten(model);
            entry->second = std::make_shared<const Model>(std::move(model));
            any = true;
        }
        own = entry->second;
    };
    for (PlacedModel& placed : scene.models) visit(placed.model);
    for (Sphere& sphere : scene.spheres) visit(sphere.surface);
    return any;
}

void edit_node(Scene& scene, std::string_view name, const std::function<void(Node&)>& edit) {
    edit_named(scene, {"node", name}, [&](Model& model, const auto& matches) {
        for (Node& node : model.nodes) {
            if (!matches(node.name)) continue;
            edit(node);
            if (node.local_transform().magnitude() <= largest_magnitude) continue;
            throw InputError(fmt::format("the transform of node '{}' is not finite, or over 1e15", name));
        }
    });
}

void edit_material(Scene& scene, std::string_view name, const std::function<void(MeshMaterial&)>& edit) {
    edit_named(scene, {"material", name}, [&](Model& model, const auto& matches) {
        for (MeshMaterial& material : model.materials) {
            if (matches(material.name)) edit(material);
        }
    });
}

void edit_light(Scene& scene, std::string_view name, const std::function<void(SceneLamp&)>& edit) {
    edit_named(scene, {"light", name}, [&](Model& model, const auto& matches) {
        for (const Node& node : model.nodes) {
            if (node.light >= 0 && matches(node.name)) edit(model.node_lights[node.light]);
        }
    });
}

void edit_camera(Scene& scene, std::string_view name, const std::function<void(Camera&)>& edit) {
    edit_named(scene, {"camera", name}, [&](Model& model, const auto& matches) {
        for (NodeCamera& camera : model.node_cameras) {
            if (matches(camera.name)) edit(camera.camera);
        }
    });
}

Camera camera_named(const Scene& scene, std::string_view name) {
    Search search("camera", name);
    for (const PlacedModel& placed : scene.models) {
        for (const NamedCamera& named : placed.model->cameras) {
            if (search.matches(named.name)) return placed_camera(named.camera, placed.placement.transform());
        }
    }
    search.fail();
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
