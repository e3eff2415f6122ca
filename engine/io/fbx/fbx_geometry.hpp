#pragma once

#include "engine/io/fbx/fbx_document.hpp"
#include "engine/io/interchange/source_mesh.hpp"

namespace equilux::fbx {

struct Geometry {
    /// A blend shape has all of its weight when its channel is at `peak` percent, and none from `rise` and
    /// `fall` outwards, where its neighbours in the channel have theirs.
    struct ShapeLevels {
        const Object* channel = nullptr;
        std::string_view property;
        double rise = 0, peak = 100, fall = 100;
        double lowest = 0, highest = 100;  ///< Of the peaks in its channel, and zero.
    };
    struct Cluster {
        const Object* bone = nullptr;
        Transform mesh_to_bone;
    };

    SourceMesh mesh;
    std::vector<ShapeLevels> levels;  ///< For each of its shapes.
    std::vector<Cluster> clusters;    ///< For each of its joints.
};

Geometry read_geometry(const Document& document, const Object& source);

}  // namespace equilux::fbx
