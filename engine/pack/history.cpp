#include "engine/pack/history.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace {

std::set<const TextureImage*> images_of(const Scene& scene) {
    std::set<const TextureImage*> images;
    for (const PlacedModel& placed : scene.models) {
        for (const TextureImage& image : placed.model->images) images.insert(&image);
    }
    for (const Sphere& sphere : scene.spheres) {
        if (!sphere.surface) continue;
        for (const TextureImage& image : sphere.surface->images) images.insert(&image);
    }
    for (const ShaderGraph* graph : graphs_of(scene)) {
        for (const GraphNode& node : graph->nodes) images.insert(node.image.get());
    }
    images.erase(nullptr);
    return images;
}

bool same_lights(const PlacedModel& a, const PlacedModel& b) {
    const auto same_glow = [](const MeshMaterial& one, const MeshMaterial& other) {
        return (!one.glows() && !other.glows()) || one == other;
    };
    return a.placement == b.placement && a.material == b.material && a.model->lights == b.model->lights &&
           std::ranges::equal(a.model->materials, b.model->materials, same_glow);
}

}  // namespace

void RememberedStep::take(bool same_inputs, PackedScene& packed, Tables& tables,
                          const std::function<void()>& step) {
    // The shape of the BVH is no input to any step.
    PackedScene found = packed;
    found.data.root = found.data.compact_root = 0;
    const auto bytes = [](const kernel::KernelData& data) { return std::as_bytes(std::span(&data, 1)); };
    if (!same_inputs || !after_ || found.features != before_->features || found.anchor != before_->anchor ||
        found.exponent != before_->exponent || !std::ranges::equal(bytes(found.data), bytes(before_->data))) {
        const Tables unwritten = tables;
        step();
        written_.clear();
        for (std::size_t i = 0; i < Tables::count; ++i) {
            if (!tables.all()[i]->same_version(*unwritten.all()[i]))
                written_.emplace_back(i, *tables.all()[i]);
        }
        before_ = found;
        after_ = packed;
        return;
    }
    after_->data.root = packed.data.root;
    after_->data.compact_root = packed.data.compact_root;
    packed.features = after_->features;
    packed.data = after_->data;
    for (const auto& [index, table] : written_) *tables.all()[index] = table;
}

bool same_images(const Scene& a, const Scene& b) {
    return images_of(a) == images_of(b);
}

bool same_lighting(const Scene& a, const Scene& b) {
    // Whatever else a scene holds is compared, so that nothing can be forgotten here.
    Scene rest = a;
    rest.camera = b.camera;
    rest.max_depth = b.max_depth;
    rest.max_medium_bounces = b.max_medium_bounces;
    rest.atmosphere = b.atmosphere;
    rest.limits = b.limits;
    rest.sensor = b.sensor;
    rest.models = b.models;
    rest.motion = b.motion;
    return rest == b && std::ranges::equal(a.models, b.models, same_lights);
}

}  // namespace equilux
