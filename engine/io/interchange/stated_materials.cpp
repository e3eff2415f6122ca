#include "engine/io/interchange/stated_materials.hpp"

#include <cmath>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/io/images/recoding.hpp"

namespace equilux {

namespace {

class StatedMaterialConverter {
public:
    StatedMaterialConverter(Import& import, Model& model) : import_(import), images_(model.images) {}

    void decode_images(std::span<const StatedMaterial> materials) {
        std::vector<ImageSource> sources;
        for (StatedMaterial each : materials) {
            for (const StatedMap* map : each.maps()) {
                if (*map) sources.push_back(map->image);
            }
        }
        image_set_.decode_ahead(sources);
    }

    std::pair<MeshMaterial, UvSetNames> convert(const StatedMaterial& source) {
        material_ = source.factors;
        uv_sets_.clear();
        const auto grey = [](float level) { return Rgb{level, level, level}; };
        material_.colour_texture = texture(source.colour);
        if (material_.colour_texture) material_.colour = grey(source.colour_map_factor);
        add_opacity(source);
        material_.emission_texture = texture(source.emission);
        if (material_.emission_texture) material_.emission = grey(source.emission_map_factor);
        material_.metallic_texture = texture(source.metallic);
        if (material_.metallic_texture) material_.metallic = 1;
        material_.transmission_texture = texture(source.transmission);
        if (material_.transmission_texture) material_.transmission = 1;
        add_highlights(source);
        if (const Texture bumps = texture(source.bumps))
            (looks_like_normals(images_[bumps.image]) ? material_.normal_texture : material_.height_texture) =
                bumps;
        return {material_, uv_sets_};
    }

private:
    void add_highlights(const StatedMaterial& source) {
        if (Texture map = texture(source.roughness)) {
            if (source.roughness_map_is_glossiness)
                map.image = recoded_.recoded(map.image, "glossiness", 1, RecodedImages::green,
                                             [](auto texel) { return 255 - texel[1]; });
            material_.roughness_texture = map;
            material_.roughness = 1;
        }
        if (Texture map = texture(source.specular)) {
            map.image = recoded_.specular_image(map.image, 1);
            material_.specular_texture = map;
            material_.specular = 1;
        }
    }

    void add_opacity(const StatedMaterial& source) {
        const Texture& colour = material_.colour_texture;
        if (Texture map = texture(source.opacity)) {
            using enum StatedMaterial::Channel;
            // An alpha that is all but full is an accident of saving.
            const bool has_holes = any_texel(images_[map.image], [](auto texel) { return texel[3] < 240; });
            if (source.opacity_channel == Alpha && !has_holes && map.image != colour.image)
                import_.warn_about("material", material_.name, 0,
                                   "a transparency map is to be read by its alpha, and has none");
            const bool by_alpha =
                source.opacity_channel == Alpha ||
                (source.opacity_channel == Either && (has_holes || map.image == colour.image));
            const float factor = source.opacity_map_factor;
            material_.opacity = source.opacity_map_is_transparency ? 1 : factor;
            if (!by_alpha || source.opacity_map_is_transparency)
                map.image = opacity_image(map.image, by_alpha, source.opacity_map_is_transparency, factor);
            if (has_alpha(images_[map.image])) material_.opacity_texture = map;
        } else if (!source.states_opacity && colour && has_alpha(images_[colour.image])) {
            material_.opacity_texture = colour;
        }
        if (material_.opacity < 1 || material_.opacity_texture) material_.alpha_mode = AlphaMode::Blend;
    }

    int opacity_image(int image, bool by_alpha, bool is_transparency, float factor) {
        const std::string_view use = !is_transparency ? "opacity"
                                     : by_alpha       ? "clear alpha"
                                                      : "clear brightness";
        return recoded_.recoded(
            image, use, is_transparency ? factor : 1, RecodedImages::alpha, [&](auto texel) {
                const double level =
                    by_alpha ? texel[3] : luminance({1.0 * texel[0], 1.0 * texel[1], 1.0 * texel[2]});
                return is_transparency ? 255 - factor * level : level;
            });
    }

    Texture texture(const StatedMap& map) {
        if (!map) return {};
        Texture texture = map.texture;
        texture.image = image_set_.add(map.image, images_);
        if (!texture) return {};
        const auto set = std::ranges::find(uv_sets_, map.uv_set) - uv_sets_.begin();
        if (set < 2) {
            texture.uv_set = static_cast<int>(set);
            if (set == std::ssize(uv_sets_)) uv_sets_.push_back(map.uv_set);
        } else {
            import_.warn_about("material", material_.name, 0,
                               "a material can use only two sets of texture coordinates, so a third is "
                               "replaced by the first");
        }
        return texture;
    }

    Import& import_;
    SharedList<TextureImage>& images_;
    ImageSet image_set_{import_};
    RecodedImages recoded_{images_};
    MeshMaterial material_;
    UvSetNames uv_sets_;
};

}  // namespace

void StatedMap::set_transform(const Transform& transform) {
    if (!is_moderate(transform.magnitude())) return;
    const auto& [u, v, w, origin] = transform;
    texture.u_row = to_float3({u.x, 0 - v.x, v.x + origin.x});
    texture.v_row = to_float3({0 - u.y, v.y, 1 - v.y - origin.y});
}

void StatedMaterial::set_exponent_map(StatedMap map) {
    const std::string name = lower_case(map.image.name);
    roughness_map_is_glossiness = name.find("rough", name.find_last_of("/\\") + 1) == std::string::npos;
    roughness = std::move(map);
}

std::vector<UvSetNames> add_stated_materials(std::span<const StatedMaterial> materials, Import& import,
                                             Model& model) {
    StatedMaterialConverter converter(import, model);
    converter.decode_images(materials);
    std::vector<UvSetNames> names;
    for (const StatedMaterial& source : materials)
        std::tie(model.materials.emplace_back(), names.emplace_back()) = converter.convert(source);
    return names;
}

}  // namespace equilux
