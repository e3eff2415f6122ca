#include "engine/io/collada/collada_contents.hpp"

#include <algorithm>

#include "engine/io/obj/mtl_factors.hpp"

namespace equilux::collada {

namespace {

Wrap wrap_of(Element mode) {
    const std::vector<std::string_view> words = words_of(mode);
    return words.empty() || words[0] == "WRAP"                            ? Wrap::Repeat
           : words[0] == "MIRROR"                                         ? Wrap::Mirror
           : words[0] == "BORDER" && !mode.parent().child("border_color") ? Wrap::Clip
                                                                          : Wrap::Clamp;
}

/// Maya's placement of a texture, which the exporters of 3ds Max write too.
Transform placement_of_texture(Element texture) {
    const auto number = [&](const char* tag, double absent) {
        return number_in(extra_of(texture, tag), absent);
    };
    const auto turn = [&](const char* tag) {
        const Vec3 middle{0.5, 0.5, 0};
        return Transform{.origin = middle} * Transform::turn({0, 0, 1}, number(tag, 0)) *
               Transform{.origin = middle * -1};
    };
    const Transform repeat{{number("repeatU", 1), 0, 0},
                           {0, number("repeatV", 1), 0},
                           {0, 0, 1},
                           {number("offsetU", 0), number("offsetV", 0), 0}};
    const Transform frame{{number("coverageU", 1), 0, 0},
                          {0, number("coverageV", 1), 0},
                          {0, 0, 1},
                          {number("translateFrameU", 0), number("translateFrameV", 0), 0}};
    return turn("rotateUV") * repeat * frame.inverse() * turn("rotateFrame");
}

class EffectReader {
public:
    EffectReader(Document& document, Element material)
        : document_(document),
          instance_(material.child("instance_effect")),
          technique_(document.follow(instance_, "url", "effect").child("profile_COMMON").child("technique")) {
        factors_.name = name_of(material);
        for (const char* model : {"constant", "lambert", "blinn", "phong"}) {
            if (technique_.child(model)) shading_ = technique_.child(model);
        }
    }

    StatedMaterial read() && {
        if (!shading_) {
            warn("a material that has only a shader program is plain grey");
            return std::move(material_);
        }
        factors_.emission = within(colour("emission", {}), largest_magnitude);
        material_.emission = map(shading_.child("emission"));
        const bool only_glows =
            tag_of(shading_) == "constant" && (material_.emission || !factors_.emission.is_black());
        factors_.colour = within(colour("diffuse", only_glows ? Vec3{} : Vec3{0.7, 0.7, 0.7}));
        material_.colour = map(shading_.child("diffuse"));
        read_highlights();
        read_transparency();
        material_.bumps = map(extra("bump"));
        return std::move(material_);
    }

private:
    void warn(const char* cause) const { document_.import().warn_about("material", factors_.name, 0, cause); }

    Element extra(std::string_view tag) const {
        Element found;
        for (const Element owner : {shading_, technique_, technique_.parent(), technique_.parent().parent()})
            found = found ? found : extra_of(owner, tag);
        return found;
    }

    /// What a parameter holds. The material's own setting overrules the effect's.
    Element parameter(std::string_view sid) const {
        const std::string name(sid);
        Element found = instance_.find_child_by_attribute("setparam", "ref", name.c_str());
        for (Element scope = technique_; !found && scope && tag_of(scope) != "library_effects";
             scope = scope.parent())
            found = scope.find_child_by_attribute("newparam", "sid", name.c_str());
        return found.find_child([](Element each) {
            return tag_of(each).starts_with("float") || tag_of(each).starts_with("sampler") ||
                   tag_of(each) == "surface";
        });
    }

    /// The <color> or <float> of a property, or the parameter that stands in its place.
    std::vector<double> values(const char* property) const {
        const Element holder = shading_.child(property), reference = holder.child("param");
        if (!reference)
            return document_.numbers(holder.child("color") ? holder.child("color") : holder.child("float"));
        const Element found = parameter(attribute_of(reference, "ref"));
        if (!found) warn("a material names a parameter that it lacks");
        return document_.numbers(found);
    }

    Vec3 colour(const char* property, Vec3 absent) const {
        const std::vector<double> n = values(property);
        return n.size() >= 3 ? Vec3{n[0], n[1], n[2]} : n.size() == 1 ? Vec3{n[0], n[0], n[0]} : absent;
    }

    double number(const char* property, double absent) const {
        const std::vector<double> n = values(property);
        return n.empty() || std::isnan(n[0]) ? absent : n[0];
    }

    StatedMap map(Element holder) const {
        const Element texture = holder.child("texture");
        if (!texture) return {};
        if (texture.next_sibling("texture")) warn("a layered texture shows only its first image");
        const auto word_in = [](Element element) {
            return words_of(element).empty() ? std::string_view() : words_of(element)[0];
        };
        // 1.4 leads through a surface, 1.5 does not, and some exporters name the image at once.
        const Element sampler = parameter(attribute_of(texture, "texture"));
        const std::string_view surface = word_in(sampler.child("source"));
        StatedMap map{{std::string(attribute_of(texture, "texture"))}};
        for (const std::string_view id : {word_in(parameter(surface).child("init_from")),
                                          attribute_of(sampler.child("instance_image"), "url"), surface,
                                          attribute_of(texture, "texture")}) {
            const Element image = document_.find(id, "image");
            if (!image) continue;
            map.image = document_.image(image);
            break;
        }
        map.set_transform(placement_of_texture(texture));
        const auto wrap = [&](const char* mode, const char* mirror) {
            return number_in(extra_of(texture, mirror), 0) != 0 ? Wrap::Mirror : wrap_of(sampler.child(mode));
        };
        map.texture.wrap_u = wrap("wrap_s", "mirrorU");
        map.texture.wrap_v = wrap("wrap_t", "mirrorV");
        map.texture.filter = word_in(sampler.child("magfilter")) == "NEAREST" ? TextureFilter::Nearest
                                                                              : TextureFilter::Bilinear;
        map.uv_set = attribute_of(texture, "texcoord");
        return map;
    }

    void read_highlights() {
        if (const double exponent = number("shininess", 0); exponent > 0)
            factors_.roughness = phong_roughness(within(exponent, largest_magnitude));
        material_.set_exponent_map(map(
            shading_.child("shininess").child("texture") ? shading_.child("shininess") : extra("shininess")));
        material_.specular = map(shading_.child("specular").child("texture") ? shading_.child("specular")
                                                                             : extra("specularLevel"));
        if (document_.is_from_recent_blender()) {
            // It calls every material a Lambert one, and its metalness a reflectivity.
            factors_.metallic = within(number("reflectivity", 0));
            return;
        }
        const bool is_shiny =
            tag_of(shading_) == "phong" || tag_of(shading_) == "blinn" || material_.roughness;
        const Vec3 highlight = colour("specular", is_shiny ? Vec3{0.5, 0.5, 0.5} : Vec3{});
        factors_.specular = specular_weight(within(std::max({highlight.x, highlight.y, highlight.z})));
        if (shading_.child("reflective").child("texture")) warn("reflection maps are left out");
    }

    /// As "Determining Transparency (Opacity)" in chapter 7 of the specification has it.
    void read_transparency() {
        const Element transparent = shading_.child("transparent");
        material_.states_opacity = transparent || shading_.child("transparency");
        std::string_view mode = attribute_of(transparent, "opaque");
        const bool is_stated = !mode.empty();
        // These were written before there were modes, when a transparency of 0 was opaque.
        const bool is_early = document_.is_from("Google SketchUp") || document_.is_from("FBX COLLADA") ||
                              document_.is_from("Blender v:");
        if (!is_stated) mode = transparent.child("color") && is_early ? "RGB_ZERO" : "A_ONE";
        const bool by_alpha = mode.starts_with("A"), is_transparency = mode.ends_with("ZERO");
        const double factor = within(number("transparency", 1));

        material_.opacity = map(transparent);
        using enum StatedMaterial::Channel;
        // 3ds Max's opacity maps are grey, whatever mode its exporters name.
        material_.opacity_channel = !by_alpha                                ? Brightness
                                    : is_stated && !document_.is_from("Max") ? Alpha
                                                                             : Either;
        material_.opacity_map_is_transparency = is_transparency;
        material_.opacity_map_factor =
            factor > 0 || (is_stated && is_transparency) ? static_cast<float>(factor) : 1;
        if (material_.opacity) return;

        const std::vector<double> n = values("transparent");
        const double level =
            factor * (by_alpha ? (n.size() > 3 ? n[3] : 1) : luminance(colour("transparent", {1, 1, 1})));
        const double opacity = is_transparency ? 1 - level : level;
        factors_.opacity = opacity > 1e-6 ? within(opacity) : 1;
        if (!(opacity > 1e-6) && is_stated)
            warn("a material has no opacity at all, which exporters write by mistake, so it is opaque");
    }

    Document& document_;
    Element instance_, technique_, shading_;
    StatedMaterial material_;
    MeshMaterial& factors_ = material_.factors;
};

}  // namespace

StatedMaterial read_material(Document& document, Element material) {
    return EffectReader(document, material).read();
}

}  // namespace equilux::collada
