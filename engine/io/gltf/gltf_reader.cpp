#include <algorithm>
#include <map>
#include <numbers>
#include <set>
#include <sstream>
#include <utility>

#include "engine/io/gltf/gltf_animations.hpp"
#include "engine/io/gltf/gltf_file.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux::gltf {

namespace {

Vec3 vec3_or(const std::vector<double>& numbers, Vec3 fallback, std::size_t first = 0) {
    return numbers.size() >= first + 3 ? Vec3{numbers[first], numbers[first + 1], numbers[first + 2]}
                                       : fallback;
}

void read_transform(const Json& source, Node& node) {
    if (const std::vector<double> matrix = numbers_in(source, "matrix"); matrix.size() == 16) {
        const auto column = [&](std::size_t i) { return vec3_or(matrix, {}, 4 * i); };
        node.matrix = Transform{column(0), column(1), column(2), column(3)};
        return;
    }
    node.translation = vec3_or(numbers_in(source, "translation"), {});
    node.scale = vec3_or(numbers_in(source, "scale"), {1, 1, 1});
    // Some exporters write four zeros for no rotation.
    if (const std::vector<double> rotation = numbers_in(source, "rotation");
        rotation.size() == 4 && std::ranges::count(rotation, 0) < 4)
        std::ranges::copy(rotation, node.rotation.begin());
}

/// What Blender's exporter has multiplied a lamp's radiant intensity by. It leaves glowing surfaces as they
/// are.
double blender_light_factor(const std::string& generator, const Json& light) {
    if (generator.find("Blender") == std::string::npos) return 1;
    constexpr std::string_view mark = "I/O v";
    const std::size_t at = generator.find(mark);
    int major = 0, minor = 0;
    char point = 0;
    if (at != std::string::npos)
        std::istringstream(generator.substr(at + mark.size())) >> major >> point >> minor;
    // From 3.4 on it converts watts to lumens. Before, it wrote a sun's irradiance, and another lamp's power.
    const bool is_older = generator.starts_with("Khronos") && std::pair{major, minor} < std::pair{3, 4};
    if (!is_older) return 683;
    return text_in(light, "type") == "directional" ? 1 : 4 * std::numbers::pi;
}

/// Reads the node hierarchy, and what stands in it.
class GltfReader {
public:
    explicit GltfReader(Import& import) : import_(import), file_(import) {}

    Model read() && {
        model_.metres_per_unit = 1;
        read_gltf_materials(file_, model_);
        read_hierarchy();
        read_contents();
        flatten(model_);
        aim_cameras(model_);
        GltfNumbers numbers{node_numbers_};
        for (const Json& light : lights_)
            numbers.light_factors.push_back(blender_light_factor(file_.generator(), light));
        read_gltf_animations(file_, numbers, model_);
        return std::move(model_);
    }

private:
    std::set<int> listed_nodes() const {
        std::set<int> nodes;
        const Json::array_t& scenes = file_.list("scenes");
        if (!scenes.empty()) {
            const std::vector<int> own =
                indices_in(file_.at(scenes, index_in(file_.root(), "scene", 0), "scene"), "nodes");
            nodes.insert(own.begin(), own.end());
        }
        for (int node = 0; scenes.empty() && node < std::ssize(nodes_); ++node) nodes.insert(node);
        return nodes;
    }

    std::vector<bool> nodes_in_scene() const {
        std::vector<bool> is_in(nodes_.size());
        const std::set<int> roots = listed_nodes();
        for (std::vector<int> pending(roots.begin(), roots.end()); !pending.empty();) {
            const int index = pending.back();
            pending.pop_back();
            const std::vector<int> children = indices_in(file_.at(nodes_, index, "node"), "children");
            if (!is_in[index]) pending.insert(pending.end(), children.begin(), children.end());
            is_in[index] = true;
        }
        return is_in;
    }

    /// Each node's parent or -1, once the nodes are known to form trees.
    std::vector<int> checked_parents() const {
        const int count = static_cast<int>(nodes_.size());
        const std::vector<bool> is_in_scene = nodes_in_scene();
        std::vector<int> parents(count, -1);
        for (int node = 0; node < count; ++node) {
            for (const int child : indices_in(nodes_[node], "children")) {
                const bool has_parent = file_.at(parents, child, "node") >= 0;
                // Some exporters leave an unused node behind that claims a part of the scene.
                if (!is_in_scene[node] && (is_in_scene[child] || has_parent)) continue;
                if (has_parent)
                    import_.fail("node {} has two parents, expected a tree with no cycle or shared node",
                                 child);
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

    /// The scene's nodes come first. The others follow, empty, because a skin may use them as joints.
    void read_hierarchy() {
        const std::vector<int> parents = checked_parents();
        node_numbers_.assign(parents.size(), -1);
        model_.nodes.reserve(parents.size());
        for (const int node : listed_nodes()) {
            // Some exporters list children beside their parents.
            if (parents[node] < 0) sources_.push_back(node);
        }
        read_descendants(parents);
        scene_node_count_ = sources_.size();
        for (int node = 0; node < std::ssize(parents); ++node) {
            if (parents[node] < 0 && node_numbers_[node] < 0) sources_.push_back(node);
        }
        read_descendants(parents);
    }

    /// A list rather than recursion, so that a chain of a million nodes cannot overflow the stack.
    void read_descendants(const std::vector<int>& parents) {
        while (model_.nodes.size() < sources_.size()) {
            const int index = sources_[model_.nodes.size()];
            const Json& source = nodes_[index];
            node_numbers_[index] = static_cast<int>(model_.nodes.size());
            Node& node = model_.nodes.emplace_back();
            node.name = text_in(source, "name");
            node.parent = parents[index] < 0 ? -1 : node_numbers_[parents[index]];
            read_transform(source, node);
            node.visible = property(extension(source, "KHR_node_visibility"), "visible") != false;
            for (const int child : indices_in(source, "children")) {
                if (parents[child] == index) sources_.push_back(child);
            }
        }
    }

    void read_contents() {
        const std::vector<Transform> transforms = node_transforms(model_);
        std::vector<std::size_t> flat_nodes;
        for (std::size_t number = 0; number < scene_node_count_; ++number) {
            const Transform& transform = transforms[number];
            if (!is_moderate(transform.magnitude()))
                import_.fail("the transform of node {} is not finite, or over 1e15", sources_[number]);
            if (transform.is_invertible()) {
                read_content(number);
            } else {
                flat_nodes.push_back(number);
            }
        }
        // An animation may yet give these a size. They come last, so that the others' meshes keep the numbers
        // that checkpoints know them by.
        for (const std::size_t number : flat_nodes) {
            const Node& node = read_content(number);
            if (file_.list("animations").empty() && std::max({node.mesh, node.camera, node.light}) >= 0)
                import_.warn_about("node", node.name, number, "nodes with a scale of zero are left out");
        }
    }

    const Node& read_content(std::size_t number) {
        const Json& source = nodes_[sources_[number]];
        Node& node = model_.nodes[number];
        const int mesh = index_in(source, "mesh"), skin = index_in(source, "skin"),
                  camera = index_in(source, "camera");
        if (mesh >= 0) node.mesh = mesh_number(mesh);
        if (node.mesh >= 0) {
            if (skin >= 0) node.skin = skin_number(skin);
            for (const double weight : numbers_in(
                     listed(source, "weights").empty() ? file_.list("meshes")[mesh] : source, "weights"))
                node.morph_weights.push_back(clamped(weight, -largest_magnitude, largest_magnitude));
            node.copies = read_gltf_copies(file_, source);
            check_posed_size(node);
        }
        if (camera >= 0) {
            node.camera = static_cast<int>(model_.node_cameras.size());
            model_.node_cameras.push_back(read_camera(camera, node.name));
        }
        if (const int light = index_in(extension(source, "KHR_lights_punctual"), "light"); light >= 0) {
            node.light = static_cast<int>(model_.node_lights.size());
            model_.node_lights.push_back(read_light(file_.at(lights_, light, "light")));
        }
        return node;
    }

    /// -1 for a mesh with no triangles.
    int mesh_number(int source) {
        const auto [entry, is_new] = mesh_numbers_.try_emplace(source, -1);
        if (is_new) {
            Mesh mesh = read_gltf_mesh(file_, source, triangle_count_);
            if (mesh.triangles.empty()) return -1;
            mesh.name = text_in(file_.list("meshes")[source], "name");
            entry->second = static_cast<int>(model_.meshes.size());
            model_.meshes.push_back(std::move(mesh));
        }
        return entry->second;
    }

    int skin_number(int source) {
        const auto [entry, is_new] = skin_numbers_.try_emplace(source, static_cast<int>(model_.skins.size()));
        if (is_new) model_.skins.push_back(read_gltf_skin(file_, source, node_numbers_));
        return entry->second;
    }

    /// Each node that poses its mesh gets a copy of it.
    void check_posed_size(const Node& node) {
        if (node.skin < 0 && std::ranges::count(node.morph_weights, 0) == std::ssize(node.morph_weights))
            return;
        const Mesh& mesh = model_.meshes[node.mesh];
        posed_bytes_ += mesh.triangles.size() * sizeof(Triangle) +
                        mesh.positions.size() * 2 * sizeof(Float3) +
                        (node.skin < 0 ? 0 : model_.skins[node.skin].size() * sizeof(Transform));
        import_.check_expansion(static_cast<double>(posed_bytes_));
    }

    NodeCamera read_camera(int index, const std::string& name) const {
        const Json& source = file_.at(file_.list("cameras"), index, "camera");
        const bool is_orthographic = text_in(source, "type") == "orthographic";
        const auto number = [&](const char* key) {
            return number_in(property(source, is_orthographic ? "orthographic" : "perspective"), key, 0);
        };
        Camera camera{.ray_start = 0,
                      .clipping = ClippingPlanes::within_range(number("znear"), number("zfar"))};
        if (is_orthographic) {
            camera.projection = Projection::Orthographic;
            camera.orthographic_height = 2 * std::abs(number("ymag"));
        } else {
            camera.field_of_view = degrees(number("yfov"));
        }
        if (!contains(field_of_view_range, camera.field_of_view) ||
            !contains(positive, camera.orthographic_height)) {
            import_.fail(
                "camera {} sees nothing: expected a yfov between 0 and pi, or a ymag that is not zero",
                index);
        }
        const double aspect =
            is_orthographic ? std::abs(number("xmag") / number("ymag")) : number("aspectRatio");
        return {name.empty() ? text_in(source, "name") : name, camera, 0,
                contains(positive, aspect) ? aspect : 0};
    }

    SceneLamp read_light(const Json& source) const {
        const std::string type = text_in(source, "type");
        const Json& spot = property(source, "spot");
        const Vec3 intensity =
            vec3_or(numbers_in(source, "color"), {1, 1, 1}) *
            (number_in(source, "intensity", 1) / blender_light_factor(file_.generator(), source));
        const auto channel = [](double value) { return clamped(value, 0, largest_magnitude); };
        SceneLamp light{.intensity = {channel(intensity.x), channel(intensity.y), channel(intensity.z)}};
        if (type != "directional") light.range = channel(number_in(source, "range", 0));
        if (type == "spot") {
            light.kind = LampKind::Spot;
            light.outer_angle = static_cast<float>(
                std::clamp(number_in(spot, "outerConeAngle", radians(45)), 0.0, radians(90)));
            light.inner_angle = static_cast<float>(
                std::clamp<double>(number_in(spot, "innerConeAngle", 0), 0, light.outer_angle));
        } else if (type == "directional") {
            light.kind = LampKind::Sun;
        } else if (type != "point") {
            import_.fail("found a light of type '{}', expected point, spot or directional", type);
        }
        return light;
    }

    Import& import_;
    GltfFile file_;
    const Json::array_t& nodes_ = file_.list("nodes");
    const Json::array_t& lights_ = listed(extension(file_.root(), "KHR_lights_punctual"), "lights");
    Model model_;
    std::vector<int> sources_;       // the file's index of each of the model's nodes
    std::vector<int> node_numbers_;  // and the other way round
    std::size_t scene_node_count_ = 0;
    std::map<int, int> mesh_numbers_, skin_numbers_;
    std::size_t posed_bytes_ = 0;
    std::size_t triangle_count_ = 0;
};

}  // namespace

}  // namespace equilux::gltf

equilux::Model equilux::read_gltf(Import& import) {
    return gltf::GltfReader(import).read();
}
