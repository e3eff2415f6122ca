// Materials, by the names of engine/scene/material_parameters.hpp.

#include <algorithm>
#include <cstring>

#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

TextureImage checked_image(const TextureMap& map) {
    const TileGrid size = checked_size(map.width, map.height);
    if (map.rgba.size() != 4 * size.pixels()) {
        throw std::invalid_argument(fmt::format("found {} bytes, expected 4 for each of {}x{} texels",
                                                map.rgba.size(), map.width, map.height));
    }
    TextureImage image{map.width, map.height};
    image.texels.resize(size.pixels());
    std::memcpy(image.texels.data(), map.rgba.data(), map.rgba.size());
    return image;
}

int uses_of_image(const Model& model, int image) {
    int uses = 0;
    for (const MeshMaterial& material : model.materials) {
        for (const MaterialMap& map : material_maps()) uses += (material.*map.member).image == image ? 1 : 0;
    }
    return uses;
}

void set_texture(const TextureMap& source, Texture& texture, Model& model) {
    if (source.width == 0 && source.height == 0 && source.rgba.empty()) {
        texture = {};
        return;
    }
    // A texture that is changed for every picture must not pile up.
    if (texture && uses_of_image(model, texture.image) == 1) {
        model.images.edit(texture.image) = checked_image(source);
    } else {
        model.images.push_back(checked_image(source));
        texture.image = static_cast<int>(model.images.size() - 1);
    }
    texture.nearest = source.nearest;
    texture.wrap_u = texture.wrap_v = source.repeat ? Wrap::Repeat : Wrap::Clamp;
}

}  // namespace

void apply_surface(const Surface& surface, Model& model, std::size_t material) {
    MeshMaterial& target = model.materials[material];
    for (const auto& [name, source] : surface.textures) {
        const MaterialMap& map = material_map(name);
        const bool is_new = !(target.*map.member);
        set_texture(source, target.*map.member, model);
        if (is_new && target.*map.member) map.make_way(target);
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
    std::vector<std::string> names;
    for (const auto& own : names_of_materials(contents_->scene.models))
        names.insert(names.end(), own.begin(), own.end());
    return names;
}

Surface Scene::material(const std::string& name) const {
    const auto listed = names_of_materials(contents_->scene.models);
    for (std::size_t number = 0; number < listed.size(); ++number) {
        const PlacedModel& placed = contents_->scene.models[number];
        for (std::size_t i = 0; i < placed.model->materials.size(); ++i) {
            if (listed[number][i] != name && name_of_material(*placed.model, i) != name) continue;
            Surface surface;
            const MeshMaterial shown = placed.material.value_or(placed.model->materials[i]);
            for (const MaterialParameter& parameter : material_parameters())
                surface.parameters[std::string(parameter.name)] = parameter.get(shown);
            return surface;
        }
    }
    refuse_name(name, "material", materials());
}

void Scene::set_material(const std::string& name, const Surface& changes) {
    std::vector<PlacedModel> models = contents_->scene.models;
    bool found = false;
    const auto listed = names_of_materials(models);
    for (std::size_t number = 0; number < models.size(); ++number) {
        PlacedModel& placed = models[number];
        for (std::size_t i = 0; i < placed.model->materials.size(); ++i) {
            if (listed[number][i] != name && name_of_material(*placed.model, i) != name) continue;
            found = true;
            Model model = *placed.model;
            // A material that a .scn line gave to the whole model becomes each of the model's own.
            for (std::size_t own = 0; placed.material && own < model.materials.size(); ++own) {
                placed.material->name = listed[number][i] == name ? name : model.materials[own].name;
                model.materials[own] = *placed.material;
            }
            placed.material.reset();
            with_public_errors([&] { apply_surface(changes, model, i); });
            placed.model = std::make_shared<const Model>(std::move(model));
        }
    }
    if (!found) refuse_name(name, "material", materials());
    contents_->scene.models = std::move(models);
}

}  // namespace equilux::v1
