#include <algorithm>
#include <array>
#include <map>

#include "engine/io/collada/collada_contents.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux::collada {

namespace {

class SceneReader {
public:
    explicit SceneReader(Import& import) : import_(import), document_(import), builder_(import) {}

    Model read() && {
        read_axes();
        read_materials();
        read_hierarchy();
        find_morphs();
        for (std::size_t node = 0; node < places_.size(); ++node) read_contents(node);
        builder_.add_parts();
        for (const Track& track : content_tracks(rest_, false)) apply_track(track, track.numbers, model_);
        builder_.finish();
        for (const Element library : document_.root().children("library_animation_clips")) {
            for (const Element clip : library.children("animation_clip")) read_clip(clip);
        }
        if (model_.animations.empty()) read_clip(document_.root());
        return std::move(model_);
    }

private:
    /// A <node> where it stands. One that is instanced stands in several places.
    struct Place {
        Element element;
        int parent = -1;
        std::size_t depth = 0;
    };

    void read_axes() {
        const std::vector<std::string_view> up = words_of(document_.root().child("asset").child("up_axis"));
        const std::string_view name = up.empty() ? "" : up[0];
        if (name == "Z_UP") import_.note_z_up();
        axes_ = (name == "Z_UP"   ? z_up_to_y_up
                 : name == "X_UP" ? Transform{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}, {}}
                                  : Transform{}) *
                Placement{.scale = Vec3{1, 1, 1} * document_.metres_per_unit()}.transform();
    }

    /// They are numbered in the order of their ids.
    void read_materials() {
        std::map<std::string_view, Element> sorted;
        for (const Element library : document_.root().children("library_materials")) {
            for (const Element material : library.children("material"))
                sorted.emplace(attribute_of(material, "id"), material);
        }
        for (const auto& [id, material] : sorted)
            materials_[id] = builder_.add_material(read_material(document_, material));
    }

    Track placement(std::size_t node, Clip& clip) const {
        Track track{.kind = TrackKind::Steps, .index = static_cast<int>(node)};
        if (places_[node].parent < 0) append_matrix(axes_, track.steps, track.numbers);
        for (const Element element : places_[node].element) clip.append_step(track, document_, element);
        return track;
    }

    static Element visibility_of(Element node) { return extra_of(node, "visibility"); }

    /// Each node is followed by its descendants.
    void read_hierarchy() {
        const Element named = document_.follow(document_.root().child("scene").child("instance_visual_scene"),
                                               "url", "visual_scene");
        const Element scene =
            named ? named : document_.root().child("library_visual_scenes").child("visual_scene");
        std::vector<Place> pending;
        const auto add_children = [&](Element parent, int number, std::size_t depth) {
            const std::size_t first = pending.size();
            for (const Element child : parent.children("node")) pending.push_back({child, number, depth});
            for (const Element instance : parent.children("instance_node")) {
                if (const Element child = document_.follow(instance, "url", "node"))
                    pending.push_back({child, number, depth});
            }
            builder_.count_bytes((pending.size() - first) * sizeof(Node));
            std::reverse(pending.begin() + static_cast<std::ptrdiff_t>(first), pending.end());
        };
        for (add_children(scene, -1, 0); !pending.empty();) {
            const auto [element, parent, depth] = places_.emplace_back(pending.back());
            pending.pop_back();
            if (depth > node_depth_limit)
                import_.fail("its nodes contain themselves, or are nested deeper than the limit of 1000");
            const Track track = placement(places_.size() - 1, rest_);
            const std::size_t node =
                builder_.add_node(name_of(element), parent, product_of(track.steps, track.numbers));
            model_.nodes[node].visible = number_in(visibility_of(element), 1) != 0;
            for (const char* key : {"sid", "id", "name"}) {
                if (element.attribute(key)) joints_[{key, attribute_of(element, key)}].push_back(node);
            }
            add_children(element, static_cast<int>(node), depth + 1);
        }
    }

    /// Blender places a mesh itself, where it means the mesh's morph.
    void find_morphs() {
        if (!document_.is_from("Blender")) return;
        for (const Element controller : document_.root().child("library_controllers")) {
            if (const Element morph = controller.child("morph"))
                morphs_.emplace(document_.follow(morph, "source", "geometry"), controller);
        }
    }

    void read_contents(std::size_t node) {
        for (const Element instance : places_[node].element) {
            const std::string_view tag = tag_of(instance);
            if (!tag.starts_with("instance_") || tag == "instance_node") continue;
            const Element source = document_.follow(instance, "url", tag.substr(tag.find('_') + 1));
            if (!source) continue;
            if (tag == "instance_geometry" || tag == "instance_controller") add_mesh(node, instance, source);
            if (tag == "instance_camera") {
                NodeCamera camera = read_camera(document_, source);
                camera.name = model_.nodes[node].name;
                attributes_.emplace_back(source, builder_.add_camera(node, {}, std::move(camera)));
            }
            if (tag == "instance_light") add_lamp(node, source);
        }
    }

    void add_lamp(std::size_t node, Element source) {
        if (const auto lamp = read_lamp(document_, source)) {
            attributes_.emplace_back(source, builder_.add_lamp(node, {}, lamp->first, lamp->second));
            // A sun that is meant for a viewport fades as a real one does, but still needs the sky beside it.
            model_.has_viewport_lamps |= !document_.is_from_recent_blender();
        }
    }

    MeshUse::Slot slot_for(Element bindings, std::string_view symbol) {
        Element binding =
            bindings.find_child_by_attribute("instance_material", "symbol", std::string(symbol).c_str());
        // Some exporters bind a symbol that no face has, and some have faces name their materials directly.
        if (!binding && !materials_.contains(symbol)) binding = bindings.child("instance_material");
        std::string_view id = binding ? attribute_of(binding, "target") : symbol;
        if (id.starts_with('#')) id.remove_prefix(1);
        auto found = materials_.find(id);
        if (found == materials_.end())
            found = materials_.find(attribute_of(document_.find(id, "material"), "id"));
        if (found == materials_.end() && !id.empty())
            import_.warn("material {} is not defined, so it is plain grey", quote(id));
        MeshUse::Slot slot{found == materials_.end() ? builder_.default_material() : found->second};
        for (const Element input : binding.children("bind_vertex_input"))
            slot.uv_sets.emplace(attribute_of(input, "semantic"),
                                 std::to_string(input.attribute("input_set").as_uint()));
        return slot;
    }

    /// Several skeletons may use the same sids, so one beneath the instance's own roots comes first.
    std::optional<std::uint32_t> joint_named(std::string_view name, Element instance) const {
        const auto is_in_skeleton = [&](std::size_t node) {
            for (const Element skeleton : instance.children("skeleton")) {
                const std::vector<std::string_view> words = words_of(skeleton);
                const Element top = document_.find(words.empty() ? "" : words[0], "node");
                for (auto above = static_cast<int>(node); above >= 0; above = places_[above].parent) {
                    if (places_[above].element == top) return true;
                }
            }
            return false;
        };
        for (const char* key : {"sid", "id", "name"}) {
            const auto found = joints_.find({key, name});
            if (found == joints_.end()) continue;
            const auto own = found->second.size() == 1 ? found->second.begin()
                                                       : std::ranges::find_if(found->second, is_in_skeleton);
            return own != found->second.end() ? *own : found->second.front();
        }
        return std::nullopt;
    }

    void add_mesh(std::size_t node, Element instance, Element source) {
        if (number_in(extra_of(source, "visible"), 1) == 0) return;
        if (morphs_.contains(source)) source = morphs_.at(source);
        const auto [entry, is_new] = geometries_.try_emplace(source);
        if (is_new) entry->second = read_geometry(document_, source);
        const Geometry& geometry = entry->second;
        if (geometry.mesh.faces.corner_counts.empty()) return;
        MeshUse use{node, &geometry.mesh, {}, geometry.bind_shape, {}, places_[node].depth};
        for (const std::string_view symbol : geometry.symbols)
            use.slots.push_back(slot_for(instance.child("bind_material").child("technique_common"), symbol));
        // Blender leaves the transforms above the node out of its bind shape.
        const Transform above =
            document_.is_from_recent_blender() && !geometry.joints.empty() && places_[node].parent >= 0
                ? axes_.inverse() * transform_above(model_, node)
                : Transform{};
        for (const auto& [name, inverse_bind] : geometry.joints) {
            const std::optional<std::uint32_t> joint = joint_named(name, instance);
            if (!joint)
                import_.warn_about("geometry", geometry.mesh.name, 0,
                                   "a joint that is not in the scene holds still");
            use.skin.push_back(joint ? Joint{*joint, inverse_bind * above}
                                     : Joint{static_cast<std::uint32_t>(node)});
        }
        builder_.count_bytes(sizeof use + use.slots.size() * sizeof(Node) + use.skin.size() * sizeof(Joint));
        builder_.add_mesh(std::move(use));
        meshes_.push_back(&geometry);
    }

    /// Of morphs, cameras and lamps. For a clip that is playing, only those that it changes.
    std::vector<Track> content_tracks(Clip& clip, bool is_playing) {
        std::vector<Track> tracks;
        const auto add = [&](Track track, int index) {
            track.index = index;
            builder_.count_bytes(sizeof track + 8 * track.numbers.size());
            if (!is_playing || !track.inputs.empty()) tracks.push_back(std::move(track));
        };
        for (std::size_t use = 0; use < meshes_.size(); ++use) {
            if (meshes_[use]->shape_weights.empty()) continue;
            Track track{.kind = TrackKind::MorphWeights};
            const Element source = meshes_[use]->weight_source;
            clip.append(track, clip.animates(source) ? source : source.child("float_array"),
                        meshes_[use]->shape_weights);
            for (const int part : builder_.parts_of(use)) add(track, part);
        }
        for (const auto& [source, node] : attributes_) {
            const int camera = model_.nodes[node].camera, light = model_.nodes[node].light;
            if (camera >= 0) add(lens_track(document_, source, clip), camera);
            if (light >= 0)
                add(lamp_track(document_, source, is_playing ? builder_.lamp_factor(light) : 1, clip), light);
        }
        return tracks;
    }

    void read_clip(Element source) {
        Clip clip(document_, source);
        Animation animation{clip.name(), content_tracks(clip, true)};
        builder_.count_bytes(64 * places_.size());
        for (std::size_t node = 0; node < places_.size(); ++node) {
            const Element element = places_[node].element;
            if (element.find_child([&](Element each) { return clip.animates(each); })) {
                const Track& track = animation.tracks.emplace_back(placement(node, clip));
                builder_.count_bytes(sizeof track + 8 * track.numbers.size());
            }
            if (!clip.animates(visibility_of(element))) continue;
            Track& track = animation.tracks.emplace_back(
                Track{.kind = TrackKind::Visible, .index = static_cast<int>(node)});
            clip.append(track, visibility_of(element), std::array{1.0});
        }
        clip.warn_of_unused(import_);
        for (Track& track : animation.tracks)
            track.target = fmt::format("{} {}", static_cast<int>(track.kind), track.index);
        if (!animation.tracks.empty()) model_.animations.push_back(std::move(animation));
    }

    Import& import_;
    Document document_;
    ModelBuilder builder_;
    Model& model_ = builder_.model;
    Clip rest_;
    Transform axes_;
    std::vector<Place> places_;  // of the model's first nodes
    std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>>
        joints_;  // by an attribute and its value
    std::map<std::string_view, std::uint32_t> materials_;
    std::map<Element, Geometry> geometries_;
    std::map<Element, Element> morphs_;
    std::vector<const Geometry*> meshes_;                      // of each of the builder's uses
    std::vector<std::pair<Element, std::size_t>> attributes_;  // each camera and lamp, with its node
};

}  // namespace

}  // namespace equilux::collada

namespace equilux {

Model read_collada(Import& import) {
    return collada::SceneReader(import).read();
}

}  // namespace equilux
