#pragma once

#include <optional>

#include "engine/scene/scene.hpp"

namespace equilux {

/// Moves the vertices of meshes as their graphs say. A mesh that stands in many places is displaced once, for
/// the first of them.
class Displacer {
public:
    /// Nothing if no graph displaces. A mesh that it made for the last scene is made again only if it would
    /// differ.
    std::optional<Scene> apply(const Scene& scene);

private:
    struct Recipe;

    std::shared_ptr<const Model> displaced(const PlacedModel& placed,
                                           const std::vector<std::shared_ptr<const Recipe>>& before);

    std::vector<std::shared_ptr<const Recipe>> recipes_;
    double triangle_count_ = 0;  // of those
};

}  // namespace equilux
