// Materials, by the names of engine/scene/material_parameters.hpp.

#include <algorithm>
#include <array>

#include "engine/io/images/image_set.hpp"
#include "engine/io/images/recoding.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

/// How many of the ways to give an image it uses.
int sources_in(const TextureMap& map) {
    return static_cast<int>(std::ranges::count(
        std::array{map.rgba.empty(), map.rgba16.empty(), map.rgba_float.empty(), map.file.empty()}, false));
}

/// A map that reads alpha takes a grey file's brightness.
TextureImage image_in_file(const std::filesystem::path& file, MapChannels channels) {
    SharedList<TextureImage> images;
    images.push_back(load_texture_image(file));
    return std::move(
        images.edit(channels == MapChannels::Alpha ? RecodedImages(images).opacity_image(0) : 0));
}

int uses_of_image(const Model& model, int image) {
    int uses = 0;
    for (const MeshMaterial& material : model.materials) {
        for (const MaterialMap& map : material_maps()) uses += (material.*map.member).image == image ? 1 : 0;
    }
    return uses;
}

void set_texture(const TextureMap& source, MapChannels channels, Texture& texture, Model& model) {
    if (source.width == 0 && source.height == 0 && sources_in(source) == 0) {
        texture = {};
        return;
    }
    // A texture that is changed for every picture must not pile up.
    if (texture && uses_of_image(model, texture.image) == 1) {
        model.images.edit(texture.image) = checked_image(source, channels);
    } else {
        model.images.push_back(checked_image(source, channels));
        texture.image = static_cast<int>(model.images.size() - 1);
    }
    texture.filter = source.nearest ? TextureFilter::Nearest
                     : source.cubic ? TextureFilter::Cubic
                                    : TextureFilter::Bilinear;
    texture.wrap_u = texture.wrap_v = source.repeat ? Wrap::Repeat : Wrap::Clamp;
}

/// A material that a .scn line gave to the whole model becomes each of the model's own.
void adopt_replacement(SceneStore& store, Item item, const std::string& name) {
    store.apply_pending_edits();
    PlacedModel placed = store.placed(item);
    Model model = *placed.model;
    const bool is_called_so = name_of_material(model, item.part) != name;
    for (MeshMaterial& own : model.materials) {
        placed.material->name = is_called_so ? name : own.name;
        own = *placed.material;
    }
    store.replace(item, {std::make_shared<const Model>(std::move(model)), placed.placement});
}

}  // namespace

TextureImage checked_image(const TextureMap& map, MapChannels channels) {
    if (sources_in(map) > 1)
        throw std::invalid_argument("a texture takes only one of rgba, rgba16, rgba_float and file");
    if (map.nearest && map.cubic) throw std::invalid_argument("a texture cannot be both nearest and cubic");
    if (!map.file.empty()) return image_in_file(map.file, channels);
    const TileGrid size = checked_size(map.width, map.height);
    const std::size_t count = map.rgba.size() + map.rgba16.size() + map.rgba_float.size();
    if (count != 4 * size.pixels()) {
        throw std::invalid_argument(fmt::format("found {} {}, expected 4 for each of {}x{} texels", count,
                                                count == map.rgba.size() ? "bytes" : "values", map.width,
                                                map.height));
    }
    if (!map.rgba16.empty()) return short_image(map.width, map.height, map.rgba16);
    return map.rgba.empty() ? float_image(map.width, map.height, map.rgba_float)
                            : byte_image(map.width, map.height, map.rgba);
}

void apply_surface(const Surface& surface, Model& model, std::size_t material) {
    MeshMaterial& target = model.materials[material];
    for (const auto& [name, source] : surface.textures) {
        const MaterialMap& map = material_map(name);
        const bool is_new = !(target.*map.member);
        set_texture(source, map.channels, target.*map.member, model);
        if (is_new && target.*map.member) map.make_way(target);
    }
    try {
        if (surface.graph) target.graph = checked_graph(*surface.graph);
    } catch (const InputError& error) {
        throw InputError(target.name.empty() ? error.what()
                                             : fmt::format("material '{}': {}", target.name, error.what()));
    }
    for (const auto& [name, values] : surface.parameters) {
        try {
            material_parameter(name).set(target, values);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", name, error.what()));
        }
    }
}

bool is_srgb_map(const std::string& name) {
    return with_public_errors([&] { return material_map(name).channels == MapChannels::Srgb; });
}

std::vector<std::string> Scene::materials() const {
    return contents_->names(Item::Kind::Material);
}

Surface Scene::material(const std::string& name) const {
    const Item item = contents_->find(Item::Kind::Material, name).front();
    const MeshMaterial shown = contents_->read([&](const SceneStore& store) { return store.material(item); });
    Surface surface;
    for (const MaterialParameter& parameter : material_parameters())
        surface.parameters[std::string(parameter.name)] = parameter.get(shown);
    return surface;
}

void Scene::set_material(const std::string& name, const Surface& changes) {
    SceneStore& store = contents_->store;
    const std::vector<Item> items = contents_->find(Item::Kind::Material, name);
    // Whether the changes are right does not depend on the material, so none is changed if they are not.
    Model trial{.materials = {MeshMaterial{}}};
    trial.materials[0].name = name;
    with_public_errors([&] { apply_surface(changes, trial, 0); });
    const Surface rest{changes.parameters, changes.textures};
    for (const Item item : items) {
        if (store.placed(item).material) adopt_replacement(store, item, name);
        // The others are needed only to tell whether an image is shared.
        Model model{.materials = {store.material(item)}, .images = store.images(item)};
        for (Item other{item.kind, item.index};
             !changes.textures.empty() && other.part < store.placed(item).model->materials.size();
             ++other.part) {
            if (other != item) model.materials.push_back(store.material(other));
        }
        apply_surface(rest, model, 0);
        if (changes.graph) model.materials[0].graph = trial.materials[0].graph;
        store.set_material(item, model.materials[0]);
        if (!changes.textures.empty()) store.set_images(item, std::move(model.images));
    }
}

}  // namespace equilux::v1
