#include <algorithm>
#include <map>

#include "engine/io/gltf/gltf_file.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

Vec3 vec3_or(const std::vector<double>& numbers, Vec3 fallback, std::size_t first = 0) {
    return numbers.size() >= first + 3 ? Vec3{numbers[first], numbers[first + 1], numbers[first + 2]}
                                       : fallback;
}

Transform local_transform(const tinygltf::Node& node) {
    if (node.matrix.size() == 16) {
        const auto column = [&](std::size_t i) { return vec3_or(node.matrix, {}, 4 * i); };
        return {column(0), column(1), column(2), column(3)};
    }
    return Transform::compose(vec3_or(node.scale, {1, 1, 1}), vec3_or(node.rotation, {}),
                              node.rotation.size() == 4 ? node.rotation[3] : 1,
                              vec3_or(node.translation, {}));
}

bool is_moderate_transform(const Transform& transform) {
    return is_moderate(length(transform.x) + length(transform.y) + length(transform.z) +
                       length(transform.origin));
}

/// Flattens the node hierarchy into instances, lights and cameras.
class GltfReader {
public:
    explicit GltfReader(Import& import) : import_(import), file_(import), document_(file_.document()) {}

    Model read() && {
        read_gltf_materials(file_, model_);
        // A list rather than recursion, so that a chain of a million nodes cannot overflow the stack.
        std::vector<std::pair<int, Transform>> pending;
        for (const int root : roots()) pending.emplace_back(root, Transform{});
        for (std::size_t next = 0; next < pending.size(); ++next) {
            const int index = pending[next].first;
            const tinygltf::Node& node = file_.at(document_.nodes, index, "node");
            const Transform transform = pending[next].second * local_transform(node);
            if (!is_moderate_transform(transform))
                import_.fail("the transform of node {} is not finite, or over 1e15", index);
            add_node(node, transform);
            for (const int child : node.children) pending.emplace_back(child, transform);
        }
        aim_cameras();
        return std::move(model_);
    }

private:
    /// Each node's parent or -1, once the nodes are known to form trees.
    std::vector<int> checked_parents() const {
        const int count = static_cast<int>(document_.nodes.size());
        std::vector<int> parents(count, -1);
        for (int node = 0; node < count; ++node) {
            for (const int child : document_.nodes[node].children) {
                if (file_.at(parents, child, "node") >= 0) {
                    import_.fail("node {} has two parents, expected a tree with no cycle or shared node",
                                 child);
                }
                parents[child] = node;
            }
        }
        std::vector<int> reached_from(count, -1);
        for (int start = 0; start < count; ++start) {
            int node = start;
            for (; node >= 0 && reached_from[node] < 0; node = parents[node]) reached_from[node] = start;
            if (node >= 0 && reached_from[node] == start)
                import_.fail("node {} is its own ancestor: the nodes form a cycle", node);
        }
        return parents;
    }

    std::vector<int> roots() const {
        const std::vector<int> parents = checked_parents();
        std::vector<int> nodes;
        if (document_.scenes.empty()) {
            for (int node = 0; node < std::ssize(parents); ++node) nodes.push_back(node);
        } else {
            nodes = file_.at(document_.scenes, std::max(document_.defaultScene, 0), "scene").nodes;
        }
        // Some exporters list children beside their parents.
        std::erase_if(nodes, [&](int node) { return file_.at(parents, node, "node") >= 0; });
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
        return nodes;
    }

    void add_node(const tinygltf::Node& node, const Transform& transform) {
        const tinygltf::Value& light = property(extension(node.extensions, "KHR_lights_punctual"), "light");
        if (node.mesh < 0 && node.camera < 0 && !light.IsInt()) return;
        if (!is_moderate_transform(transform.inverse())) {
            import_.warn("nodes with a scale of zero are left out");
            return;
        }
        if (node.skin >= 0) import_.warn("skinned meshes are shown unposed");
        if (node.mesh >= 0) add_instance(node.mesh, transform);
        if (node.camera >= 0) add_camera(node, transform);
        if (light.IsInt()) add_light(file_.at(document_.lights, light.GetNumberAsInt(), "light"), transform);
    }

    void add_instance(int source, const Transform& transform) {
        const auto [entry, is_new] = meshes_.try_emplace(source);
        if (is_new) {
            Mesh mesh = read_gltf_mesh(file_, source, triangle_count_);
            if (mesh.triangles.empty()) return;
            entry->second = static_cast<std::uint32_t>(model_.meshes.size());
            model_.meshes.push_back(std::move(mesh));
        }
        if (entry->second) model_.instances.push_back({*entry->second, transform});
    }

    void add_camera(const tinygltf::Node& node, const Transform& transform) {
        const tinygltf::Camera& source = file_.at(document_.cameras, node.camera, "camera");
        Camera camera{transform.origin, transform.origin - unit(transform.z), unit(transform.y)};
        camera.ray_start = 0;
        // A level camera gets the world's up, which gives the same picture and stays level when it is moved.
        if (std::abs(unit(transform.x).y) < 1e-6 && camera.up.y > 1e-3) camera.up = Camera{}.up;
        if (source.type == "orthographic") {
            camera.projection = Projection::Orthographic;
            camera.orthographic_height = 2 * std::abs(source.orthographic.ymag);
        } else {
            camera.field_of_view = degrees(source.perspective.yfov);
        }
        if (!contains(field_of_view_range, camera.field_of_view) ||
            !contains(positive, camera.orthographic_height)) {
            import_.fail(
                "camera {} sees nothing: expected a yfov between 0 and pi, or a ymag that is not zero",
                node.camera);
        }
        model_.cameras.push_back({node.name.empty() ? source.name : node.name, camera});
    }

    /// glTF gives only a direction. A target among the models suits orbiting and focusing.
    void aim_cameras() {
        if (model_.cameras.empty() || model_.instances.empty()) return;
        const Bounds bounds = model_bounds(model_);
        for (auto& [name, camera] : model_.cameras) {
            const Vec3 forward = camera.target - camera.eye;
            const double distance =
                std::max(dot(bounds.centre() - camera.eye, forward), length(bounds.high - bounds.low) / 8);
            if (distance > 0) camera.target = camera.eye + forward * distance;
        }
    }

    void add_light(const tinygltf::Light& source, const Transform& transform) {
        // Blender multiplies its lamps' watts by this to get lumens, but leaves glowing surfaces as they are.
        constexpr double lumens_per_watt = 683;
        const Vec3 intensity = vec3_or(source.color, {1, 1, 1}) *
                               (source.intensity / (file_.from_blender() ? lumens_per_watt : 1));
        const auto channel = [](double value) { return clamped(value, 0, largest_magnitude); };
        PunctualLight light{.intensity = {channel(intensity.x), channel(intensity.y), channel(intensity.z)},
                            .position = transform.origin,
                            .direction = unit(transform.z) * -1};
        if (source.type == "spot") {
            light.kind = LightKind::Spot;
            light.outer_angle = static_cast<float>(std::clamp(source.spot.outerConeAngle, 0.0, radians(90)));
            light.inner_angle =
                static_cast<float>(std::clamp<double>(source.spot.innerConeAngle, 0, light.outer_angle));
        } else if (source.type == "directional") {
            light.kind = LightKind::Directional;
        } else if (source.type != "point") {
            import_.fail("found a light of type '{}', expected point, spot or directional", source.type);
        }
        model_.lights.push_back(light);
    }

    Import& import_;
    GltfFile file_;
    const tinygltf::Model& document_;
    Model model_;
    std::map<int, std::optional<std::uint32_t>> meshes_;
    std::size_t triangle_count_ = 0;
};

}  // namespace

Model read_gltf(Import& import) {
    return GltfReader(import).read();
}

}  // namespace equilux
