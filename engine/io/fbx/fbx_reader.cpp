#include <algorithm>
#include <map>
#include <utility>

#include "engine/io/fbx/fbx_attributes.hpp"
#include "engine/io/fbx/fbx_geometry.hpp"
#include "engine/io/fbx/fbx_materials.hpp"
#include "engine/io/fbx/fbx_placement.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux::fbx {

namespace {

/// Puts what stands at each of the file's models into a Model, whose first nodes are those of the Hierarchy.
class SceneReader {
public:
    explicit SceneReader(Import& import)
        : import_(import), document_(import), hierarchy_(document_), builder_(import) {}

    Model read() && {
        if (hierarchy_.axes().z.y > 0) import_.note_z_up();
        Take rest;
        for (int index = 0; index < node_count(); ++index) {
            const Track track = hierarchy_.placement(index, rest);
            builder_.add_node(model_at(index).name, hierarchy_.entries()[index].parent,
                              product_of(track.steps, track.numbers));
        }
        contents_.resize(model_.nodes.size());
        for (int index = 0; index < node_count(); ++index) read_contents(index);
        builder_.add_parts();
        for (std::size_t use = 0; use < meshes_.size(); ++use) {
            for (const int part : builder_.parts_of(use))
                contents_[model_.nodes[part].parent].push_back(part);
        }
        set_visibility();
        for (const Track& track : content_tracks(rest, false)) apply_track(track, track.numbers, model_);
        builder_.finish();
        for (const Object& object : document_.objects()) {
            if (object.kind() == "AnimationStack") read_take(object);
            if (object.kind() == "Constraint")
                import_.warn("constraints are left out; bake them into the animation to keep them");
        }
        return std::move(model_);
    }

private:
    /// A camera or a lamp.
    struct Attribute {
        const Object* source = nullptr;
        int node = 0;
        int target = -1;  ///< The node that it is aimed at.
    };

    int node_count() const { return static_cast<int>(hierarchy_.entries().size()); }
    const Object& model_at(int index) const { return *hierarchy_.entries()[index].model; }

    void read_contents(int index) {
        const Object& model = model_at(index);
        const Transform placement = geometric_transform(model);
        const Object* const target = model.input_of("LookAtProperty", "Model");
        const auto add = [&](const Object& source, std::size_t node) {
            attributes_.push_back(
                {&source, static_cast<int>(node), target == nullptr ? -1 : hierarchy_.index_of(*target)});
            contents_[index].push_back(static_cast<int>(node));
        };
        for (const Object* source : model.inputs("NodeAttribute", "Camera")) {
            NodeCamera camera = read_camera(document_, *source);
            camera.name = model.name;
            add(*source, builder_.add_camera(index, placement * camera_axes, std::move(camera)));
        }
        for (const Object* source : model.inputs("NodeAttribute", "Light")) {
            if (source->number("CastLight", source->number("CastLightOnObject", 1)) == 0) continue;
            const auto [lamp, falloff] =
                read_lamp(document_, *source, transform_above(model_, index) * *model_.nodes[index].matrix);
            add(*source, builder_.add_lamp(index, placement * lamp_axes, lamp, falloff));
        }
        for (const Object* source : model.inputs("Geometry")) {
            if (source->subtype == "Mesh") {
                add_mesh(index, *source, placement);
            } else {
                import_.warn_about("node", model.name, index, "curves and NURBS surfaces are left out");
            }
        }
    }

    void add_mesh(int index, const Object& source, const Transform& placement) {
        const auto [entry, is_new] = geometries_.try_emplace(&source);
        Geometry& geometry = entry->second;
        if (is_new) geometry = read_geometry(document_, source);
        if (geometry.mesh.name.empty()) geometry.mesh.name = model_at(index).name;
        MeshUse use{static_cast<std::size_t>(index), &geometry.mesh, {}, placement, {},
                    hierarchy_.entries()[index].rank};
        const std::vector<const Object*> materials = model_at(index).inputs("Material");
        // They are numbered as the faces come to use them, and one that no face uses is not read.
        use.slots.resize(std::max<std::size_t>(materials.size(), 1));
        std::uint32_t last = no_index;
        for (const std::uint32_t wanted : geometry.mesh.faces.materials) {
            const std::uint32_t slot = wanted < materials.size() ? wanted : 0;
            if (std::exchange(last, slot) == slot) continue;
            use.slots[slot].material =
                materials.empty() ? builder_.default_material() : material_number(*materials[slot]);
        }
        for (const auto& [bone, mesh_to_bone] : geometry.clusters) {
            const int node = hierarchy_.index_of(*bone);
            use.skin.push_back(node < 0 ? Joint{static_cast<std::uint32_t>(index)}
                                        : Joint{static_cast<std::uint32_t>(node), mesh_to_bone});
        }
        builder_.count_bytes(use.skin.size() * sizeof(Joint) + geometry.mesh.faces.materials.size() / 16);
        builder_.add_mesh(std::move(use));
        meshes_.push_back(&geometry);
    }

    std::uint32_t material_number(const Object& source) {
        const auto [entry, is_new] = materials_.try_emplace(&source);
        if (is_new) entry->second = builder_.add_material(read_material(document_, source, textures_));
        return entry->second;
    }

    /// Blender's objects are hidden one by one, and so are those that ask for it.
    bool inherits_visibility(const Object& model) const {
        return !document_.is_from_blender() && model.number("Visibility Inheritance", 1) != 0;
    }

    /// The nodes that a model's Visibility shows and hides.
    std::vector<int> shown_by(int index) const {
        const auto inherits = [&](const Object* child) { return inherits_visibility(*child); };
        return std::ranges::all_of(model_at(index).inputs("Model"), inherits) ? std::vector{index}
                                                                              : contents_[index];
    }

    void set_visibility() {
        std::vector<bool> is_hidden(node_count());
        for (int index = 0; index < node_count(); ++index) {
            const Object& model = model_at(index);
            const int parent = hierarchy_.entries()[index].parent;
            const bool parent_is_hidden = parent >= 0 && is_hidden[parent] && inherits_visibility(model);
            is_hidden[index] = parent_is_hidden || model.number("Visibility", 1) == 0;
            const auto is_hidden_layer = [](const Connection& link) {
                return link.object->subtype == "DisplayLayer" && link.object->number("Show", 1) == 0;
            };
            if (model.number("Visibility", 1) == 0 || (parent_is_hidden && model_.nodes[parent].visible)) {
                for (const int node : shown_by(index)) model_.nodes[node].visible = false;
            } else if (model.number("Show", 1) == 0 ||
                       std::ranges::any_of(model.destinations, is_hidden_layer)) {
                for (const int node : contents_[index]) model_.nodes[node].visible = false;
            }
            if (parent >= 0) choose_level(index, model_at(parent), is_hidden);
        }
    }

    /// A LOD group shows its finest level, unless it says which to show.
    void choose_level(int index, const Object& parent, std::vector<bool>& is_hidden) {
        const auto [entry, is_new] = levels_.try_emplace(&parent);
        if (is_new) {
            const std::vector<const Object*> groups = parent.inputs("NodeAttribute", "LodGroup"),
                                             levels = parent.inputs("Model");
            // 0 leaves it to the distance, 1 shows it and 2 hides it.
            const auto rank = [&](std::size_t level) {
                const double display =
                    groups.empty() ? 0 : groups[0]->number(fmt::format("DisplayLevels|Level{}", level), 0);
                return display == 1 ? -1 : display;
            };
            std::size_t best = 0;
            const bool is_group = !groups.empty() || parent.subtype == "LodGroup";
            for (std::size_t level = 1; is_group && level < levels.size(); ++level)
                best = rank(level) < rank(best) ? level : best;
            if (is_group) entry->second = levels[best];
        }
        if (entry->second == nullptr) return;
        is_hidden[index] = entry->second != &model_at(index);
        model_.nodes[index].visible = !is_hidden[index];
        if (is_hidden[index]) return;
        // Maya saves whichever level its viewport showed as the visible one.
        for (const int node : contents_[index]) model_.nodes[node].visible = true;
    }

    /// Of blend shapes, cameras and lamps. For a take that is playing, only those that it changes.
    std::vector<Track> content_tracks(Take& take, bool is_playing) {
        std::vector<Track> tracks;
        for (std::size_t use = 0; use < meshes_.size(); ++use) {
            for (std::size_t shape = 0; shape < meshes_[use]->levels.size(); ++shape) {
                const auto [channel, property, rise, peak, fall, lowest, highest] =
                    meshes_[use]->levels[shape];
                if (is_playing && !take.animates(*channel, property)) continue;
                Track track{.kind = TrackKind::ShapeWeight};
                take.append(track, *channel, property, channel->child("DeformPercent").value().number);
                track.numbers.insert(track.numbers.end(),
                                     {static_cast<double>(shape), rise, peak, fall, lowest, highest});
                builder_.count_bytes(sizeof track * builder_.parts_of(use).size());
                for (const int part : builder_.parts_of(use)) tracks.emplace_back(track).index = part;
            }
        }
        for (const auto& [source, node, target] : attributes_) {
            if (target >= 0)
                tracks.push_back(
                    {.kind = TrackKind::Aim, .index = node, .numbers{static_cast<double>(target)}});
            const int camera = model_.nodes[node].camera, light = model_.nodes[node].light;
            for (Track& track :
                 camera >= 0
                     ? std::vector{lens_track(document_, *source, take)}
                     : lamp_tracks(document_, *source, is_playing ? builder_.lamp_factor(light) : 1, take)) {
                track.index = std::max(camera, light);
                if (!is_playing || !track.inputs.empty()) tracks.push_back(std::move(track));
            }
        }
        return tracks;
    }

    void add_material_tracks(Take& take, std::vector<Track>& tracks) const {
        for (const auto& [source, index] : materials_) {
            const MeshMaterial& material = model_.materials[index];
            const auto add = [&, from = source, number = index](TrackKind kind, std::string_view colour,
                                                                std::string_view factor) -> Track& {
                Track& track = tracks.emplace_back(Track{.kind = kind, .index = static_cast<int>(number)});
                take.append_three(track, *from, colour, 0);
                take.append(track, *from, factor, 1);
                return track;
            };
            if (take.varies(*source, "DiffuseColor") && !material.colour_texture)
                add(TrackKind::Parameter, "DiffuseColor", "DiffuseFactor")
                    .numbers.push_back(0);  // the colour is the first
            if ((take.varies(*source, "EmissiveColor") || take.varies(*source, "EmissiveFactor")) &&
                !material.emission_texture)
                add(TrackKind::Emission, "EmissiveColor", "EmissiveFactor");
        }
    }

    void read_take(const Object& stack) {
        Take take(document_, stack);
        Animation animation{stack.name};
        std::vector<Track>& tracks = animation.tracks;
        for (int index = 0; index < node_count(); ++index) {
            if (hierarchy_.is_moved_by(index, take)) tracks.push_back(hierarchy_.placement(index, take));
            const int parent = hierarchy_.entries()[index].parent;
            if (!take.animates(model_at(index), "Visibility") ||
                (parent >= 0 && levels_.at(&model_at(parent)) != nullptr))
                continue;
            Track track{.kind = TrackKind::Visible};
            take.append(track, model_at(index), "Visibility", 1);
            for (const int node : shown_by(index)) tracks.emplace_back(track).index = node;
        }
        add_material_tracks(take, tracks);
        std::ranges::move(content_tracks(take, true), std::back_inserter(tracks));
        take.warn_of_unused(import_);
        builder_.count_bytes(64 * model_.nodes.size());
        for (Track& track : tracks) {
            track.target = "take";  // only one plays at a time
            builder_.count_bytes(sizeof track + 8 * track.numbers.size());
        }
        // Most files have a take with nothing in it.
        if (std::ranges::any_of(tracks, [](const Track& track) { return track.kind != TrackKind::Aim; }))
            model_.animations.push_back(std::move(animation));
    }

    Import& import_;
    Document document_;
    Hierarchy hierarchy_;
    Textures textures_{document_};
    ModelBuilder builder_;
    Model& model_ = builder_.model;
    std::map<const Object*, Geometry> geometries_;
    std::map<const Object*, std::uint32_t> materials_;
    std::map<const Object*, const Object*>
        levels_;                           // of each parent: the child that it shows, if it is a LOD group
    std::vector<const Geometry*> meshes_;  // of each of the builder's uses
    std::vector<Attribute> attributes_;
    std::vector<std::vector<int>> contents_;  // of each model: the nodes of its parts, cameras and lamps
};

}  // namespace

}  // namespace equilux::fbx

namespace equilux {

Model read_fbx(Import& import) {
    return fbx::SceneReader(import).read();
}

}  // namespace equilux
