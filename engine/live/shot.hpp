#pragma once

#include "engine/io/load.hpp"
#include "engine/live/items.hpp"

namespace equilux {

/// All that a .scn file keeps. A copy shares the models. A setter throws InputError, and changes nothing,
/// for a value that could not be saved and read back.
struct Shot {
    /// `edits` are those that the scene's models already show.
    Shot(Scene first, Look first_look, std::vector<ModelEdits> edits)
        : scene(std::move(first)), look(first_look), store(scene.models, std::move(edits)) {}

    Scene scene;  ///< Its models are the store's.
    Look look;
    SceneStore store;

    void set_placement(Item item, const Placement& placement);
    void set_visible(Item node, bool visible);

    /// The numbers that move anything but a material, and what a move through the scene adds to them.
    Vec3 position(Item item) const;
    Vec3 position_change(Item item, Vec3 move) const;
    void set_position(Item item, Vec3 position);

    /// Null unless it is a lamp, or a node with a light.
    const SceneLamp* light(Item item) const;
    void set_light(Item item, const SceneLamp& light);

    const MeshMaterial& material(Item item) const;
    void set_material(Item item, const MeshMaterial& material);

    /// As to_scn().
    std::string text(const std::filesystem::path& folder = {}) const;

    /// Models compare by address, and so stand for their edits.
    friend bool operator==(const Shot& a, const Shot& b) { return a.look == b.look && a.scene == b.scene; }
};

}  // namespace equilux
