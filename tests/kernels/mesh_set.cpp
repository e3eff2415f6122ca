#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {

Mesh square_mesh() {
    return {.triangles{{{0, 2, 1}}, {{1, 2, 3}}},
            .positions{{-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {1, 0, 1}},
            .uv_sets{{{{0, 0}, {1, 0}, {0, 1}, {1, 1}}}}};
}

Mesh ball_mesh(std::uint32_t rings) {
    Mesh mesh;
    const std::uint32_t around = 2 * rings;
    for (std::uint32_t ring = 0; ring <= rings; ++ring) {
        for (std::uint32_t step = 0; step < around; ++step) {
            const double u = static_cast<double>(step) / around, v = static_cast<double>(ring) / rings;
            mesh.positions.push_back(to_float3(environment_direction(ring == rings ? 0 : u, v)));
            mesh.uv_sets[0].push_back({static_cast<float>(u), static_cast<float>(v)});
            const std::uint32_t here = ring * around + step, next = ring * around + (step + 1) % around;
            if (ring > 0 && ring < rings) mesh.triangles.push_back({{here, next, here + around}});
            if (ring + 1 < rings) mesh.triangles.push_back({{next, next + around, here + around}});
        }
    }
    return mesh;
}

Mesh triangle_mesh(Vec3 a, Vec3 b, Vec3 c) {
    return {.triangles{{{0, 1, 2}}}, .positions{to_float3(a), to_float3(b), to_float3(c)}};
}

MeshSet::MeshSet(Vec3 eye)
    : scene{
          .camera{.eye = eye, .target{}, .ray_start = 0}, .max_depth = 200, .lighting = Lighting::Physical} {}

MeshSet& MeshSet::add(Mesh mesh, const MeshMaterial& material, const std::vector<Placement>& places) {
    for (Triangle& triangle : mesh.triangles)
        triangle.material = static_cast<std::uint32_t>(model.materials.size());
    for (const Placement& place : places)
        model.instances.push_back({static_cast<std::uint32_t>(model.meshes.size()), place.transform()});
    model.meshes.push_back(std::move(mesh));
    model.materials.push_back(material);
    return *this;
}

MeshSet& MeshSet::under_sky(Rgb colour) {
    scene.environment.colour = colour;
    return *this;
}

MeshSet& MeshSet::under_sun(Vec3 from, Rgb irradiance) {
    model.lights.push_back({LampKind::Sun, irradiance, {}, unit(from) * -1});
    return *this;
}

Texture MeshSet::texture(TextureImage image) {
    model.images.push_back(std::move(image));
    return {static_cast<int>(model.images.size()) - 1};
}

PackedScene MeshSet::pack() const {
    // Textures and sky maps change the tables, so they must really be there.
    const auto whole_model = std::make_shared<Model>(model);
    whole_model->images.push_back({1, 1, {{}}});
    whole_model->materials.push_back({.colour_texture{0}});
    Scene whole = scene;
    whole.models = {{whole_model, placement}};
    Environment& sky = whole.environment;
    if (!sky.map) {
        sky.map = std::make_shared<EnvironmentMap>(EnvironmentMap{{}, 1, 1, {sky.colour}});
        sky.colour = {1, 1, 1};
    }
    PackedScene packed = pack_scene(whole, {.channels = kernel::DENOISER_CHANNELS});
    Features& has = packed.features;
    has.leaf_spheres = has.triangles = has.instances = has.cutouts = has.layered_glass = true;
    has.glow = has.clear_glass = has.solid_glass = has.culling = has.lamps = has.sized_lamps = has.lens =
        true;
    has.dispersion = has.specular_colour = has.clearcoat = has.sheen = has.anisotropy = has.iridescence =
        true;
    has.diffuse_transmission = has.unlit = has.height_maps = has.deep_textures = true;
    return packed;
}

Agreement MeshSet::shows(Vec3 radiance) const {
    const PackedScene packed = pack();
    Agreement agreement;
    for (const Build& build : all_builds()) {
        agreement = radiance_is(build, packed, radiance);
        if (!agreement) break;
    }
    return agreement;
}

const std::vector<std::unique_ptr<Probe>>& probes_of(const MeshSet& set) {
    static auto* const probes =
        new std::vector<std::unique_ptr<Probe>>;  // drivers may unload before statics go
    const PackedScene packed = set.pack();
    while (probes->size() < all_builds().size())
        probes->push_back(std::make_unique<Probe>(all_builds()[probes->size()], packed));
    for (const auto& probe : *probes) probe->load(packed);
    return *probes;
}

}  // namespace equilux::test
