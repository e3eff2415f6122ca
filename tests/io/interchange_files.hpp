#pragma once

#include "engine/scene/framing.hpp"
#include "engine/scene/playback.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {

/// For the tests of FBX and COLLADA.
struct InterchangeFiles : ModelFiles {
    InterchangeFiles() {
        put("grey.tga", tga({{51, 51, 51, 255}, {255, 255, 255, 255}}));
        put("holes.tga", tga({{200, 0, 0, 102}, {200, 0, 0, 255}}));
    }

    const Model& model() const { return *loaded.scene.models.at(0).model; }
    const Mesh& mesh(std::size_t instance = 0) const {
        return model().meshes[model().instances.at(instance).mesh];
    }
    const MeshMaterial& material(std::size_t instance = 0) const {
        return model().materials[mesh(instance).triangles[0].material];
    }

    /// One channel of a map's first texel, from 0 to 1.
    double first_texel(const Texture& map, int channel) const {
        return map ? model().images[map.image].texels[0][channel] / 255.0 : 1;
    }
    double first_opacity() const {
        return material().alpha_mode == AlphaMode::Opaque
                   ? 1
                   : material().opacity * first_texel(material().opacity_texture, 3);
    }

    Bounds bounds_at(double time, const std::string& animation = {}) const {
        return model_bounds(*scene_at(loaded.scene, time, {animation}).models[0].model);
    }
};

/// Where a map looks for coordinates as files have them, with v from the bottom.
inline Vec3 looked_up(const Texture& map, double u, double v) {
    const Vec3 stored{u, 1 - v, 1};
    return {dot(to_vec3(map.u_row), stored), 1 - dot(to_vec3(map.v_row), stored), 0};
}

}  // namespace equilux::test
