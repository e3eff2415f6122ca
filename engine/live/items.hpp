#pragma once

// The things in a scene that can be selected: what they are called, where they are, and lists of them.

#include <string>
#include <string_view>
#include <vector>

#include "engine/scene/scene_store.hpp"

namespace equilux {

bool holds_item(const Scene& scene, Item item);
/// The file's own name for it, or else a description.
std::string name_of(const Scene& scene, Item item);
/// A material's are those of the triangles that have it, and are empty if there are none.
Bounds bounds_of(const Scene& scene, Item item);
/// The models, and the spheres no larger than `largest_radius`, since those serve as floors and walls.
Bounds subject_bounds(const Scene& scene, double largest_radius);
/// Those of a node's own mesh, the one that replaces a model's, or the item itself.
std::vector<Item> materials_of(const Scene& scene, Item item);

enum class ItemGroup { Objects, Lamps, Materials };

struct ItemRow {
    Item item;
    int depth = 0;
};

/// Each node follows its parent. With a filter, just the items whose names contain it, in either case.
std::vector<ItemRow> list_items(const Scene& scene, ItemGroup group, std::string_view filter = {});

struct LampPlace {
    Item item;
    Vec3 position;
    Vec3 direction;  ///< Unit, or zero for a lamp that shines all round.
};

/// The lamps that the camera cannot see, the models' included.
std::vector<LampPlace> lamp_places(const Scene& scene);

}  // namespace equilux
