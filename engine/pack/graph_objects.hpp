#pragma once

#include "engine/pack/pieces.hpp"

namespace equilux {

/// Adds a list of the mesh's attributes to the table, and their values. Returns the list's first row.
kernel::uint pack_attributes(const Mesh& mesh, Table& attributes);

/// The object of a mesh that stands at `place`, with the properties of that instance. Those are added to the
/// end of `table`, in which it is record `index`.
void write_graph_object(Table& table, std::size_t index, kernel::GraphObject object, const Model& model,
                        const Instance& instance);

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
