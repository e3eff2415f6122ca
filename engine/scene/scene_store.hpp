#pragma once

#include <set>
#include <unordered_map>

#include "engine/scene/model_edits.hpp"

namespace equilux {

/// A handle to something in a scene. It holds through every edit, and in every copy.
struct Item {
    enum class Kind { Sphere, Lamp, Model, Node, Material };

    Kind kind = Kind::Sphere;
    std::size_t index = 0;  ///< Into the scene's spheres or lamps, or the store's models.
    std::size_t part = 0;   ///< Into that model's nodes or materials.

    bool is_in_model() const { return kind != Kind::Sphere && kind != Kind::Lamp; }
    friend auto operator<=>(const Item&, const Item&) = default;
};

/// The one way to edit a scene's models, with their objects, lights, materials and images. An edit is only
/// noted, so its cost does not grow with the scene. models() applies them to copies that share all meshes and
/// images, so scenes that were made before never change.
class SceneStore {
public:
    /// `edits` is empty, or has those that each model already shows.
    explicit SceneStore(std::vector<PlacedModel> models = {}, std::vector<ModelEdits> edits = {});

    /// Throws InputError if one has put an object out of range.
    void apply_pending_edits();
    /// With those applied, in the order in which they were added.
    std::vector<PlacedModel> models();
    const std::vector<ModelEdits>& edits() const { return edits_; }
    /// Without the edits since models() was last called. The getters below have them.
    const PlacedModel& placed(Item item) const { return models_[item.index]; }

    Item add(PlacedModel placed);
    /// It keeps its place and its handle. A null model removes it.
    void replace(Item model, PlacedModel placed);

    /// From a node's space to its parent's.
    Transform transform(Item node) const;
    void set_transform(Item node, const Transform& transform) {
        edit(node).objects[node.part].transform = transform;
    }
    /// A model's, or a node's on top of its own transform.
    Placement placement(Item item) const;
    void set_placement(Item item, const Placement& placement);
    void set_visible(Item node, bool visible) { edit(node).objects[node.part].visible = visible; }

    /// Null for a node that has none.
    const SceneLamp* light(Item node) const;
    void set_light(Item node, const SceneLamp& light) { edit(node).lights[node.part] = light; }

    /// Where one replaces all of its model's, these two are of that one.
    const MeshMaterial& material(Item item) const;
    void set_material(Item item, const MeshMaterial& material);
    const SharedList<TextureImage>& images(Item item) const;
    void set_images(Item item, SharedList<TextureImage> images) { edit(item).images = std::move(images); }

    /// Lets names be found in constant time. A store that is never asked for them need not pay for it.
    void index_names();
    /// The nodes that begin objects, or the materials, that are called so by their file or in names.hpp.
    std::vector<Item> find(Item::Kind kind, const std::string& name) const;
    /// The same, but only by their files' names, which never takes a pass over the scene.
    std::vector<Item> find_own(Item::Kind kind, const std::string& name) const;

private:
    using Names = std::unordered_map<std::string, std::set<Item>>;

    ModelEdits& edit(Item item);
    void note_own_names(std::size_t model, bool is_added);
    const Names& numbered_names() const;

    std::vector<PlacedModel> models_;
    std::vector<ModelEdits> edits_;
    std::set<std::size_t> pending_;
    bool has_replacements_ = false;
    std::shared_ptr<Names> own_names_;  // these two are shared by copies
    mutable std::shared_ptr<const Names> numbered_names_;
};

}  // namespace equilux
