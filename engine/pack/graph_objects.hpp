#pragma once

#include "engine/pack/pieces.hpp"

namespace equilux {

/// Adds a list of the mesh's attributes to the table, and their values. Returns the list's first row.
kernel::uint pack_attributes(const Mesh& mesh, Table& attributes);

/// Values by the ids of their names.
using Properties = std::vector<std::pair<kernel::uint, Float4>>;
Properties properties_of(const Model& model, const Instance& instance);

/// Makes it record `index` of the table, and adds its properties to the end.
void write_graph_object(Table& table, std::size_t index, kernel::GraphObject object,
                        const Properties& properties);

/// Packs what graphs read of the shapes that they are on. The meshes of the last packing must still exist.
class GraphObjectPacker {
public:
    void pack(const Scene& scene, std::span<const Piece> pieces, PackedScene& packed, Tables& tables);

private:
    std::vector<const Mesh*> meshes_;
    std::map<const Mesh*, kernel::uint> lists_;
    Table attributes_;
};

}  // namespace equilux
