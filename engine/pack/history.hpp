#pragma once

#include <optional>

#include "engine/pack/casters.hpp"
#include "engine/pack/displacement.hpp"
#include "engine/pack/geometry.hpp"
#include "engine/pack/graph_objects.hpp"
#include "engine/pack/volumes.hpp"

namespace equilux {

/// A step of the packing, with what it found and what it left, so that it need not be taken again.
class RememberedStep {
public:
    /// Takes the step, unless `same_inputs` and it would find the same features and constants as last time.
    void take(bool same_inputs, PackedScene& packed, Tables& tables, const std::function<void()>& step);

private:
    std::optional<PackedScene> before_, after_;
    std::vector<std::pair<std::size_t, Table>> written_;
};

/// What a packing leaves for the next. It saves time and never changes a picture.
struct PackHistory {
    /// Without its classic spheres. It keeps alive the meshes and images that the rest knows by their
    /// addresses.
    Scene scene;
    MeshSummaries summaries;
    PackedImages images;
    Table texels;
    PackedGeometry geometry;
    CasterPacker casters;
    Displacer displacer;
    GraphObjectPacker graph_objects;
    LocalTreePacker local_trees;
    KnownMajorants majorants;
    std::shared_ptr<const EnvironmentMap> world_map;  ///< Of the environment's graph.
    RememberedStep sky, lights;
    double sky_peak = 1;  ///< As emission_exponent() takes it.

    Tables lit_tables;  ///< As the lights' step found them.
};

/// Whether two scenes' models and graphs hold the very same images.
bool same_images(const Scene& a, const Scene& b);

/// Whether two scenes have the same environment, lamps and glowing materials.
bool same_lighting(const Scene& a, const Scene& b);

}  // namespace equilux
