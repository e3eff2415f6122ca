// FBX and COLLADA. Assimp runs in a child process, and nothing that comes back from it is trusted.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "engine/base/bytes.hpp"
#include "engine/io/assimp/assimp_scene.hpp"
#include "engine/io/assimp/collada_accessors.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/isolated.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/uri.hpp"

namespace equilux {

namespace {

using Map = AssimpScene::Material::Map;

void with_lists(Polygons& mesh, const auto& visit) {
    visit(mesh.positions, mesh.colours, mesh.normals, mesh.uvs, mesh.position_indices, mesh.normal_indices,
          mesh.uv_indices, mesh.corner_counts, mesh.materials);
}

std::string to_bytes(AssimpScene scene) {
    ByteWriter writer;
    const auto put = [&](const auto&... lists) { writer.put(lists...); };
    scene.with_lists(put);
    for (Polygons& mesh : scene.meshes) with_lists(mesh, put);
    return std::move(writer.bytes);
}

std::string answer_assimp_request(std::string_view request) {
    ByteReader reader(request);
    const auto ending = reader.take<std::string>();
    const std::string_view file = reader.take_bytes(reader.take<std::uint64_t>());
    const std::optional<std::string> mended = ending == "dae" ? with_accessors_in_range(file) : std::nullopt;
    return to_bytes(decode_with_assimp(mended ? *mended : file, ending));
}

AssimpScene from_bytes(std::string_view bytes) {
    ByteReader reader(bytes);
    const auto get = [&](auto&... lists) { reader.get(lists...); };
    AssimpScene scene;
    scene.with_lists(get);
    while (!reader.at_end()) with_lists(scene.meshes.emplace_back(), get);
    if (scene.mesh_names.size() != scene.meshes.size() ||
        scene.material_names.size() != scene.materials.size() ||
        scene.map_names.size() != Map::Maps * scene.materials.size())
        throw MalformedBytes("its parts do not match");
    return scene;
}

float within(float value, double most = 1) {
    return std::isnan(value) ? 0 : clamped(value, 0, most);
}

Rgb within(Rgb colour, double most = 1) {
    return {within(colour.r, most), within(colour.g, most), within(colour.b, most)};
}

ImageSource image_named(const std::string& name, const AssimpScene& scene, Import& import) {
    if (name.empty()) return {};
    if (!name.starts_with('*')) return {name, find_uri(import, name)};
    std::size_t place = scene.images.size();
    std::from_chars(&name[1], &name[name.size()], place);
    return {"image " + name.substr(1), std::nullopt,
            place < scene.images.size() ? scene.images[place] : std::string_view()};
}

void add_materials(const AssimpScene& scene, Import& import, Model& model) {
    std::vector<ImageSource> sources;
    sources.reserve(scene.map_names.size());
    for (const std::string& name : scene.map_names) sources.push_back(image_named(name, scene, import));
    ImageSet images(import);
    images.decode_ahead(sources);
    for (std::size_t i = 0; i < scene.materials.size(); ++i) {
        const auto texture = [&](Map map) {
            const ImageSource& image = sources[Map::Maps * i + map];
            return image.name.empty() ? Texture{} : Texture{images.add(image, model.images)};
        };
        const AssimpScene::Material& source = scene.materials[i];
        MeshMaterial& material = model.materials.emplace_back();
        material.name = scene.material_names[i];
        // In these formats a map replaces its number.
        material.colour_texture = texture(Map::Colour);
        material.colour = material.colour_texture ? Rgb{1, 1, 1} : within(source.colour);
        material.emission_texture = texture(Map::Emission);
        material.emission =
            material.emission_texture ? Rgb{1, 1, 1} : within(source.emission, largest_magnitude);
        material.roughness_texture = texture(Map::Roughness);
        material.roughness = material.roughness_texture ? 1 : within(source.roughness);
        material.metallic_texture = texture(Map::Metallic);
        material.metallic = material.metallic_texture ? 1 : within(source.metallic);
        if (const Texture bumps = texture(Map::Bumps))
            (looks_like_normals(model.images[bumps.image]) ? material.normal_texture
                                                           : material.height_texture) = bumps;
        // Exporters disagree on which way transparency runs, and none means a surface to be invisible.
        material.opacity = source.opacity > 0 ? within(source.opacity) : 1;
        if (material.colour_texture && std::ranges::any_of(model.images[material.colour_texture.image].texels,
                                                           [](auto texel) { return texel[3] != 255; }))
            material.opacity_texture = material.colour_texture;
        if (material.opacity < 1 || material.opacity_texture) material.alpha_mode = AlphaMode::Blend;
    }
}

void add_meshes(AssimpScene& scene, Import& import, Model& model) {
    if (scene.instances.size() > instance_limit) import.fail("more instances than the limit of 10 million");
    std::vector<std::optional<Instance>> built;
    std::size_t triangles = 0;
    for (Polygons& faces : scene.meshes) {
        if (faces.materials.empty() != faces.corner_counts.empty() ||
            std::ranges::any_of(faces.materials,
                                [&](std::uint32_t material) { return material >= scene.materials.size(); }))
            import.fail("a mesh names a material that the file lacks");
        // Colours beside a texture are masks for a game's shaders. Otherwise they stand for the material's.
        if (!faces.colours.empty() && !faces.materials.empty()) {
            MeshMaterial material = model.materials[faces.materials[0]];
            if (material.colour_texture ||
                std::ranges::count(faces.colours, Float4{1, 1, 1, 1}) == std::ssize(faces.colours)) {
                faces.colours.clear();
            } else {
                material.colour = {1, 1, 1};
                std::ranges::fill(faces.materials, model.materials.size());
                model.materials.push_back(std::move(material));
            }
        }
        auto [mesh, origin] = build_mesh(std::move(faces), import);
        mesh.name = scene.mesh_names[built.size()];
        built.emplace_back();
        if (mesh.triangles.empty()) continue;
        triangles += mesh.triangles.size();
        if (triangles > triangle_limit) import.fail("more triangles than the limit of 100 million");
        built.back() = Instance{static_cast<std::uint32_t>(model.meshes.size()), {.origin = origin}};
        model.meshes.push_back(std::move(mesh));
    }
    for (const Instance& instance : scene.instances) {
        if (instance.mesh >= built.size() || !is_moderate(instance.transform.magnitude()))
            import.fail("a node names a mesh that the file lacks, or has a transform that is not finite");
        if (const std::optional<Instance>& own = built[instance.mesh];
            own && instance.transform.is_invertible())
            model.instances.push_back({own->mesh, instance.transform * own->transform});
    }
}

Model read_with_assimp(Import& import, std::string_view what, const std::string& plain_ending,
                       const std::string& zipped_ending) try {
    const std::string bytes = import.read_data(import.path());
    if (bytes.empty()) import.fail("the file is empty");
    const bool is_zipped = bytes.starts_with("PK");
    // Zipped text takes as long to parse as the ten times that it unpacks to.
    const std::size_t unpacked_size = (is_zipped ? 10 : 1) * bytes.size();
    ByteWriter request;
    request.put(is_zipped ? zipped_ending : plain_ending, bytes);
    AssimpScene scene =
        from_bytes(decode_isolated(import, what, assimp_decoder, request.bytes, unpacked_size));
    for (const std::string& warning : scene.warnings) import.warn("{}", warning);
    if (scene.has_z_up != 0) import.note_z_up();
    Model model;
    add_materials(scene, import, model);
    add_meshes(scene, import, model);
    return model;
} catch (const MalformedBytes& error) {
    import.fail("damaged {}: {}", what, error.what());
}

}  // namespace

const os::Task assimp_decoder{"assimp", answer_assimp_request};

Model read_fbx(Import& import) {
    return read_with_assimp(import, "FBX file", "fbx", "fbx");
}

Model read_collada(Import& import) {
    return read_with_assimp(import, "COLLADA file", "dae", "zae");
}

}  // namespace equilux
