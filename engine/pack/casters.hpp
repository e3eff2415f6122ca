#pragma once

#include <map>

#include "engine/pack/pieces.hpp"

namespace equilux {

/// How many photons a surface with only a faint highlight gets, beside metal or solid glass.
inline constexpr double faint_caster_weight = 0.08;

/// Lists the spheres and meshes that may cast caustics, for photons to start on.
class CasterPacker {
public:
    /// Fills in the tables of casters, if the scene has any and a light that can be sampled. The meshes of
    /// the last call must still exist.
    void pack(std::span<const Piece> pieces, PackedScene& packed, Tables& tables);

private:
    /// A mesh's triangles, weighted by their areas in its own space.
    struct MeshWeights {
        std::vector<kernel::uint> totals;
        double area = 0;
    };
    using Key = std::pair<const Mesh*, std::vector<double>>;  // with each material's weight

    std::map<Key, std::shared_ptr<const MeshWeights>> known_;
    std::vector<std::shared_ptr<const MeshWeights>> packed_meshes_;
    Table shape_totals_;  // of those
};

/// From 0 to nearly 2^32, in steps that follow the weights. Only a weight of 0 gets no step.
std::vector<kernel::uint> running_totals(std::span<const double> weights);

}  // namespace equilux
