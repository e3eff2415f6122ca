#include "engine/io/obj/mtl_library.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "engine/io/images/image_set.hpp"
#include "engine/io/images/recoding.hpp"
#include "engine/io/obj/mtl_factors.hpp"

namespace equilux {

namespace {

namespace fs = std::filesystem;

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
        if (!found_any) {
            // The two files are often renamed together, and the line is not.
            if (read_library(import_.path().stem().string() + ".mtl")) return;
            missing = {line};
        }
        for (const std::string& name : missing)
            import_.warn("{} is missing, so its materials are plain grey", name);
        library_missing_ = library_missing_ || !missing.empty();
    }

    void decode_images(const std::vector<std::string>& names) {
        std::vector<ImageSource> sources;
        for (const std::string& name : names) {
            if (!definitions_.contains(name)) continue;
            const MtlDefinition& source = definitions_.at(name);
            for (const MtlMap* map : {&source.diffuse_map, &source.specular_map, &source.emission_map,
                                      &source.exponent_map, &source.roughness_map, &source.metallic_map,
                                      &source.opacity_map, &source.bump_map, &source.normal_map}) {
                if (!map->file.empty())
                    sources.push_back({map->file, import_.find(source.library, map->file)});
            }
        }
        image_set_.decode_ahead(sources);
    }

    MeshMaterial material(const std::string& name) {
        const auto found = definitions_.find(name);
        if (found == definitions_.end()) {
            if (!library_missing_) import_.warn("material '{}' is not defined, so it is plain grey", name);
            return {};
        }
        MeshMaterial material = mtl_factors(found->second);
        material.name = name;
        add_textures(found->second, material);
        return material;
    }

private:
    bool read_library(const std::string& name) {
        const std::optional<fs::path> path = import_.find(import_.path(), name);
        if (!path) return false;
        if (!libraries_.insert(*path).second) return true;
        for (MtlDefinition& definition : read_mtl_library(*path, import_)) {
            // Scanners write Tr 1 for an opaque model.
            if (definition.transparency >= 1.0F) definition.transparency.reset();
            definitions_.emplace(definition.name, definition);
        }
        return true;
    }

    void add_textures(const MtlDefinition& source, MeshMaterial& material) {
        material.colour_texture = texture(source, source.diffuse_map);
        material.emission_texture = texture(source, source.emission_map);
        material.roughness_texture = texture(source, source.roughness_map);
        material.metallic_texture = texture(source, source.metallic_map);
        material.opacity_texture = texture(source, source.opacity_map);
        // Exporters leave out or zero the factor of a map.
        if (!source.diffuse_map.file.empty() && material.colour.is_black())
            material.colour = material.colour_texture ? Rgb{1, 1, 1} : MeshMaterial{}.colour;
        if (material.emission_texture && material.emission.is_black()) material.emission = {1, 1, 1};
        if (material.roughness_texture && source.roughness.value_or(0) <= 0) material.roughness = 1;
        if (material.metallic_texture && source.metallic.value_or(0) == 0) material.metallic = 1;
        if (material.opacity_texture) {
            material.alpha_mode = AlphaMode::Blend;
            material.opacity_texture.image = recoded_.opacity_image(material.opacity_texture.image);
        }
        add_bumps(source, material);
        add_exponent_map(source, material);
        add_specular_map(source, material);
        if (!source.displacement_map.file.empty())
            import_.warn_about("material", material.name, 0, "disp textures are ignored");
    }

    /// The map multiplies Ns, so each texel is turned into the roughness that it stands for.
    void add_exponent_map(const MtlDefinition& source, MeshMaterial& material) {
        if (source.roughness || material.roughness_texture) return;
        Texture map = texture(source, source.exponent_map);
        if (!map) return;
        const float exponent = source.exponent.value_or(1);
        map.image = recoded_.recoded(map.image, "roughness", exponent, RecodedImages::green, [&](auto texel) {
            return 255 * phong_roughness(exponent * texel[1] / 255);
        });
        material.roughness_texture = map;
        material.roughness = 1;
    }

    /// The map multiplies Ks, so it is either a metal's colour or the weight of a non-metal's reflection.
    void add_specular_map(const MtlDefinition& source, MeshMaterial& material) {
        Texture map = texture(source, source.specular_map);
        if (!map) return;
        if (takes_colour_from_ks(source)) {
            material.colour_texture = map;
            if (material.colour.is_black() || !source.specular) material.colour = {1, 1, 1};
            return;
        }
        // Blender's map replaces its Ks.
        const Rgb ks = source.specular.value_or(Rgb{});
        const float stated = std::max({ks.r, ks.g, ks.b});
        const float factor = source.from_blender || stated <= 0 ? 1 : stated;
        map.image = recoded_.specular_image(map.image, factor);
        material.specular_texture = map;
        material.specular = 1;
    }

    /// Blender writes normal maps as map_Bump, which others use for heights, so the image decides.
    void add_bumps(const MtlDefinition& source, MeshMaterial& material) {
        const MtlMap& stated = source.normal_map.file.empty() ? source.bump_map : source.normal_map;
        const Texture map = texture(source, stated);
        if (!map) return;
        const TextureImage& image = images_[map.image];
        const bool is_grey = !any_texel(image, [](auto texel) { return texel[0] != texel[2]; });
        if (!is_grey && (&stated == &source.normal_map || looks_like_normals(image))) {
            material.normal_texture = map;
            material.normal_scale = stated.bump_multiplier;
        } else {
            material.height_texture = map;
            material.height_scale = stated.bump_multiplier;
        }
    }

    Texture texture(const MtlDefinition& source, const MtlMap& map) {
        if (map.file.empty()) return {};
        const ImageSource image{map.file, import_.find(source.library, map.file)};
        if (!image.path) return {image_set_.add(image, images_)};
        const auto [entry, is_new] = decoded_.emplace(*image.path, -1);
        if (is_new) entry->second = image_set_.add(image, images_);
        const Wrap wrap = map.clamp ? Wrap::Clamp : Wrap::Repeat;
        // The options count v from the bottom, and meshes hold it from the top.
        return {.image = entry->second,
                .u_row = {map.scale[0], 0, map.offset[0]},
                .v_row = {0, map.scale[1], 1 - map.scale[1] - map.offset[1]},
                .wrap_u = wrap,
                .wrap_v = wrap};
    }

    Import& import_;
    SharedList<TextureImage>& images_;
    std::map<std::string, MtlDefinition> definitions_;
    ImageSet image_set_{import_};
    std::set<fs::path> libraries_;
    std::map<fs::path, int> decoded_;
    RecodedImages recoded_{images_};
    bool library_missing_ = false;
};

}  // namespace

void read_mtl_materials(const std::vector<std::string>& libraries, const std::vector<std::string>& names,
                        Import& import, Model& model) {
    MtlReader reader(import, model.images);
    for (const std::string& line : libraries) reader.read_libraries(line);
    reader.decode_images(names);
    for (const std::string& name : names) model.materials.push_back(reader.material(name));
    const auto is_invisible = [](const MeshMaterial& material) { return material.opacity == 0; };
    if (names.empty() || !std::ranges::all_of(model.materials, is_invisible)) return;
    import.warn("every material has d 0, which would hide the model, so they are taken as opaque");
    for (MeshMaterial& material : model.materials) {
        material.opacity = 1;
        if (!material.opacity_texture) material.alpha_mode = AlphaMode::Opaque;
    }
}

}  // namespace equilux
