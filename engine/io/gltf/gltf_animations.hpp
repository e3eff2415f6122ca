#pragma once

#include <map>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

/// Where the things that an animation can name have gone in the model.
struct GltfNumbers {
    std::vector<int> nodes;             ///< The model's number for each of the file's nodes.
    std::vector<double> light_factors;  ///< What each of the file's lights has had its intensity divided by.
};

/// An animation that is damaged is left out with a warning, since a still picture does not need it.
void read_gltf_animations(const GltfFile& file, const GltfNumbers& numbers, Model& model);

/// Turns one animation's channels, each known by the JSON pointer to what it changes, into tracks.
class GltfTargets {
public:
    using Channels = std::map<std::string, std::shared_ptr<const Keyframes>>;

    GltfTargets(const GltfFile& file, const GltfNumbers& numbers, const Model& model)
        : file_(file), numbers_(numbers), model_(model) {}

    std::vector<Track> tracks_of(Channels channels);

private:
    /// One of an object's properties, with its value if the file gives none.
    struct Property {
        std::string path;
        std::vector<float> usual;
    };

    /// If any of the properties is animated, takes their channels and makes a track for each of `indices`.
    /// Its numbers are the properties', and then `constants`.
    void add(std::initializer_list<Property> properties, TrackKind kind, const std::vector<int>& indices,
             std::initializer_list<double> constants = {});
    void add_node(int index);
    void add_camera(int index);
    void add_light(int index);
    void add_material(int index);
    void add_texture_transforms(int index);

    const GltfFile& file_;
    const GltfNumbers& numbers_;
    const Model& model_;
    Channels channels_;
    std::string object_;  // the pointer that the properties' paths follow
    std::vector<Track> tracks_;
};

}  // namespace equilux::gltf
