#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/scene/scene.hpp"

namespace equilux {

/// Which picture some samples belong to, apart from the film's own size and channels. It depends on the scene
/// as loaded, and not on its files' names or spelling, nor on how a release packs it.
struct PictureIdentity {
    std::uint64_t seed = 0;
    std::uint32_t max_depth = 0;
    Lighting lighting = Lighting::Classic;
    /// A digest of each part that the scene has, by the name that messages give it.
    std::map<std::string, std::uint64_t> parts;

    friend bool operator==(const PictureIdentity&, const PictureIdentity&) = default;
};

/// Among the parts of a picture rendered with --exact, whose samples must not be mixed with others.
inline constexpr const char* exact_part = "arithmetic";

PictureIdentity identify_picture(const Scene& scene, std::uint64_t seed);

/// One number for all of a scene's contents. It is meant for one frame after another: the meshes and images
/// that a scene shares with the last are not read again.
class SceneDigester {
public:
    std::uint64_t digest(Scene scene);

private:
    Scene last_;  // while it is held, an array's address stands for its contents
    std::map<const void*, std::uint64_t> arrays_;
};

}  // namespace equilux
