#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/scene/transform.hpp"

namespace equilux {

/// Values that a shader graph reads by name.
struct Attribute {
    std::string name;
    std::vector<std::array<float, 4>> values;

    friend bool operator==(const Attribute&, const Attribute&) = default;
};

/// A place in a model's hierarchy, and what stands there. An index of -1 means none.
struct Node {
    std::string name;
    int parent = -1;  ///< Always earlier in Model::nodes.

    Vec3 translation;
    std::array<double, 4> rotation{0, 0, 0, 1};  ///< A quaternion, its real part last.
    Vec3 scale{1, 1, 1};
    std::optional<Transform> matrix;  ///< Replaces those three.
    bool visible = true;              ///< Otherwise its meshes and lights are hidden, and its descendants'.

    int mesh = -1;    ///< Into Model::meshes.
    int skin = -1;    ///< Into Model::skins.
    int light = -1;   ///< Into Model::node_lights.
    int camera = -1;  ///< Into Model::node_cameras.
    std::vector<float> morph_weights;
    /// If there are any, the mesh stands at each of these, within the node, instead of at the node itself.
    std::vector<Transform> copies;
    std::vector<Attribute> properties;  ///< Each has one value, or one for each copy.

    /// Turns `matrix`, if there is one, into a translation, rotation and scale. Any shear is lost.
    void split_matrix();

    Transform local_transform() const {
        return matrix ? *matrix
                      : Transform::compose(scale, {rotation[0], rotation[1], rotation[2]}, rotation[3],
                                           translation);
    }
};

struct Joint {
    std::uint32_t node = 0;  ///< Into Model::nodes.
    Transform inverse_bind;
};

using Skin = std::vector<Joint>;

/// What a posed mesh was made from.
struct Pose {
    int mesh = -1;
    std::vector<float> morph_weights;
    std::vector<Transform> joints;

    friend bool operator==(const Pose&, const Pose&) = default;
};

}  // namespace equilux
