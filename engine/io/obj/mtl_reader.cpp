#include "engine/io/obj/mtl_reader.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "engine/io/images/image_set.hpp"
#include "engine/io/obj/mtl_library.hpp"

namespace equilux {

namespace {

namespace fs = std::filesystem;

enum class Use { Opacity, Roughness, Specular };

struct Recoding {
    int image;
    Use use;
    float factor = 1;

    friend auto operator<=>(const Recoding&, const Recoding&) = default;
};

class MtlReader {
public:
    MtlReader(Import& import, SharedList<TextureImage>& images) : import_(import), images_(images) {}

    /// The line holds one name with spaces in it, or several names.
    void read_libraries(const std::string& line) {
        if (read_library(line)) return;
        std::istringstream names(line);
        bool found_any = false;
        std::vector<std::string> missing;
        for (std::string name; names >> name;) {
            if (read_library(name)) {
                found_any = true;
            } else {
                missing.push_back(name);
            }
        }
        if (!found_any) missing = {line};
        for (const std::string& name : missing)
            import_.warn("{} is missing, so its materials are plain grey", name);
        library_missing_ = library_missing_ || !missing.empty();
    }

    MeshMaterial material(const std::string& name) {
        const auto found = definitions_.find(name);
        if (found == definitions_.end()) {
            if (!library_missing_) import_.warn("material '{}' is not defined, so it is plain grey", name);
            return {};
        }
        MeshMaterial material = found->second.factors();
        material.name = name;
        add_textures(found->second, material);
        return material;
    }

private:
    bool read_library(const std::string& name) {
        const std::optional<fs::path> path = import_.find(import_.path(), name);
        if (!path) return false;
        for (const MtlDefinition& definition : read_mtl_library(*path))
            definitions_.emplace(definition.source.name, definition);
        return true;
    }

    void add_textures(const MtlDefinition& definition, MeshMaterial& material) {
        const tinyobj::material_t& source = definition.source;
        const fs::path& library = definition.library;
        material.colour_texture = texture(library, source.diffuse_texname, source.diffuse_texopt);
        material.emission_texture = texture(library, source.emissive_texname, source.emissive_texopt);
        material.roughness_texture = texture(library, source.roughness_texname, source.roughness_texopt);
        material.metallic_texture = texture(library, source.metallic_texname, source.metallic_texopt);
        material.opacity_texture = texture(library, source.alpha_texname, source.alpha_texopt);
        // Exporters leave out or zero the factor of a map, for which tinyobjloader supplies 0, or 0.6 for Kd.
        constexpr Rgb supplied{0.6F, 0.6F, 0.6F};
        if (!source.diffuse_texname.empty() && (material.colour.is_black() || material.colour == supplied)) {
            material.colour = material.colour_texture ? Rgb{1, 1, 1} : MeshMaterial{}.colour;
        }
        if (material.emission_texture && material.emission.is_black()) material.emission = {1, 1, 1};
        if (material.roughness_texture && source.roughness <= stated_zero) material.roughness = 1;
        if (material.metallic_texture && source.metallic == 0) material.metallic = 1;
        if (material.opacity_texture) {
            material.alpha_mode = AlphaMode::Blend;
            material.opacity_texture.image = opacity_image(material.opacity_texture.image);
        }
        add_normal_map(definition, material);
        add_exponent_map(definition, material);
        add_specular_map(definition, material);
        if (!source.displacement_texname.empty()) import_.warn("disp textures are ignored");
    }

    /// The map multiplies Ns, so each texel is turned into the roughness that it stands for.
    void add_exponent_map(const MtlDefinition& definition, MeshMaterial& material) {
        const tinyobj::material_t& source = definition.source;
        if (source.roughness > 0 || material.roughness_texture) return;
        Texture map =
            texture(definition.library, source.specular_highlight_texname, source.specular_highlight_texopt);
        if (!map) return;
        map.image = recoded({map.image, Use::Roughness, source.shininess}, [&](auto& texel) {
            texel[1] = std::lrint(255 * phong_roughness(source.shininess * texel[1] / 255));
        });
        material.roughness_texture = map;
        material.roughness = 1;
    }

    /// The map multiplies Ks, so it is either a metal's colour or the weight of a non-metal's reflection.
    void add_specular_map(const MtlDefinition& definition, MeshMaterial& material) {
        const tinyobj::material_t& source = definition.source;
        Texture map = texture(definition.library, source.specular_texname, source.specular_texopt);
        if (!map) return;
        if (definition.takes_colour_from_ks()) {
            material.colour_texture = map;
            if (material.colour.is_black()) material.colour = {1, 1, 1};
            return;
        }
        // Blender's map replaces its Ks.
        const float stated = std::ranges::max(source.specular);
        const float factor = definition.from_blender || stated <= 0 ? 1 : stated;
        map.image = recoded({map.image, Use::Specular, factor}, [&](auto& texel) {
            texel[3] =
                std::lrint(255 * specular_weight(factor * std::max({texel[0], texel[1], texel[2]}) / 255));
        });
        material.specular_texture = map;
        material.specular = 1;
    }

    /// Blender writes normal maps as map_Bump, which others use for heights. Heights are grey.
    void add_normal_map(const MtlDefinition& definition, MeshMaterial& material) {
        const tinyobj::material_t& source = definition.source;
        const bool as_bump = source.normal_texname.empty();
        const tinyobj::texture_option_t& options = as_bump ? source.bump_texopt : source.normal_texopt;
        const Texture map =
            texture(definition.library, as_bump ? source.bump_texname : source.normal_texname, options);
        if (!map) return;
        if (std::ranges::all_of(images_[map.image].texels, [](auto texel) { return texel[0] == texel[2]; })) {
            import_.warn("height maps are ignored; normal maps work");
            return;
        }
        material.normal_texture = map;
        material.normal_scale = clamped(options.bump_multiplier, -largest_magnitude, largest_magnitude);
    }

    /// The image itself if it has an alpha channel, or else a copy with its brightness as alpha.
    int opacity_image(int image) {
        if (std::ranges::any_of(images_[image].texels, [](auto texel) { return texel[3] != 255; }))
            return image;
        return recoded({image, Use::Opacity}, [](auto& texel) { texel[3] = texel[1]; });
    }

    /// A copy of an image with each texel changed, which materials with the same recoding share.
    int recoded(Recoding recoding, const auto& change) {
        const auto [entry, is_new] = recoded_.emplace(recoding, static_cast<int>(images_.size()));
        if (is_new) {
            TextureImage copy = images_[recoding.image];
            std::ranges::for_each(copy.texels, change);
            images_.push_back(std::move(copy));
        }
        return entry->second;
    }

    Texture texture(const fs::path& library, const std::string& name,
                    const tinyobj::texture_option_t& options) {
        if (name.empty()) return {};
        const std::optional<fs::path> path = import_.find(library, name);
        if (!path) {
            import_.warn("texture {} is left out: the file is missing", name);
            return {};
        }
        const auto [entry, is_new] = decoded_.emplace(*path, -1);
        if (is_new) entry->second = image_set_.add({name, path}, images_);
        const auto option = [](float value) { return clamped(value, -largest_magnitude, largest_magnitude); };
        const Wrap wrap = options.clamp ? Wrap::Clamp : Wrap::Repeat;
        // The options count v from the bottom, and meshes hold it from the top.
        return {.image = entry->second,
                .u_row = {option(options.scale[0]), 0, option(options.origin_offset[0])},
                .v_row = {0, option(options.scale[1]),
                          1 - option(options.scale[1]) - option(options.origin_offset[1])},
                .wrap_u = wrap,
                .wrap_v = wrap};
    }

    Import& import_;
    SharedList<TextureImage>& images_;
    std::map<std::string, MtlDefinition> definitions_;
    ImageSet image_set_{import_};
    std::map<fs::path, int> decoded_;
    std::map<Recoding, int> recoded_;
    bool library_missing_ = false;
};

}  // namespace

void read_mtl_materials(const ObjText& text, Import& import, Model& model) {
    MtlReader reader(import, model.images);
    for (const std::string& line : text.libraries) reader.read_libraries(line);
    for (const std::string& name : text.materials) model.materials.push_back(reader.material(name));
}

}  // namespace equilux
