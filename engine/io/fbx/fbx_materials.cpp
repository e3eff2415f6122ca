#include "engine/io/fbx/fbx_materials.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/io/obj/mtl_factors.hpp"

namespace equilux::fbx {

namespace {

using Keys = std::initializer_list<std::string_view>;

/// Maya's and 3ds Max's shaders have properties of their own, such as 3dsMax|main|base_color_map and
/// Maya|baseColor. They share a key such as "|basecolor". FBX's own properties are their own keys.
std::string key_of(std::string_view property, bool is_map) {
    if (property.find('|') == property.npos) return std::string(property);
    std::string key = lower_case(property.substr(property.rfind('|')));
    if (key.starts_with("|tex_")) key.erase(1, 4);
    std::erase(key, '_');
    if (is_map && key.ends_with("map")) key.resize(key.size() - 3);
    return key;
}

double brightest_of(Vec3 colour) {
    return std::max({colour.x, colour.y, colour.z});
}

class FbxMaterialReader {
public:
    FbxMaterialReader(const Document& document, const Object& source, Textures& textures)
        : document_(document), source_(source), textures_(textures) {
        for (const auto& [name, record] : source.properties) names_.emplace(key_of(name, false), name);
        for (const auto& [object, property] : source.sources) {
            if (object->kind() != "Texture" && object->kind() != "LayeredTexture") continue;
            const std::string key = key_of(property, true);
            // A map can be switched off, and 3ds Max's mapM0 and so on repeat the others.
            const bool is_off = number({"|use" + key.substr(key.empty() ? 0 : 1) + "map"}, 1) == 0 ||
                                number({key + "mapon"}, 1) == 0;
            if (!is_off && !key.starts_with("|mapm")) maps_.emplace(key, Connection{object, property});
        }
    }

    StatedMaterial read() && {
        factors_.name = source_.name;
        read_phong();
        if (names_.contains("|basecolor")) read_physical();
        // These light a viewport, or hold shadows that path tracing finds by itself.
        for (const std::string_view key : {"AmbientColor", "AmbientFactor", "|ao", "|ambientocclusion",
                                           "|globaldiffusecube", "|globalspecularcube", "|brdflut"})
            maps_.erase(std::string(key));
        for (const auto& [key, map] : maps_)
            document_.import().warn_about("material", source_.name, 0,
                                          fmt::format("maps of {} are left out", map.property));
        return std::move(material_);
    }

private:
    std::string_view property(Keys keys) const {
        for (const std::string_view key : keys) {
            if (const auto found = names_.find(key); found != names_.end()) return found->second;
        }
        return "none";
    }

    double number(Keys keys, double absent) const { return source_.number(property(keys), absent); }

    /// Leaves `map` as it is unless one of the keys has a texture, and returns whether one has.
    bool take_map(Keys keys, StatedMap& map) {
        const Object* taken = nullptr;
        for (const std::string_view key : keys) {
            const auto found = maps_.find(key);
            if (found == maps_.end()) continue;
            const Object* texture = found->second.object;
            if (taken == nullptr) map = textures_.map_of(*(taken = texture), source_.name);
            const auto file_of = [](const Object* each) { return each->child("FileName").value().text; };
            if (file_of(texture) == file_of(taken)) maps_.erase(found);
        }
        return taken != nullptr;
    }

    void read_phong() {
        const double diffuse = source_.number("DiffuseFactor", 1), glow = source_.number("EmissiveFactor", 1);
        factors_.colour =
            within(source_.vector("DiffuseColor", source_.vector("Diffuse", {0.7, 0.7, 0.7})) * diffuse);
        take_map({"DiffuseColor"}, material_.colour);
        material_.colour_map_factor = diffuse > 0 ? within(diffuse) : 1;
        factors_.emission = within(source_.vector("EmissiveColor") * glow, largest_magnitude);
        take_map({"EmissiveColor", "EmissiveFactor"}, material_.emission);
        // 3ds Max leaves the factor at zero beneath a map.
        material_.emission_map_factor =
            glow > 0 || document_.is_from_blender() ? within(glow, largest_magnitude) : 1;
        take_map({"NormalMap", "Bump"}, material_.bumps);
        if (source_.states("BumpFactor") && source_.number("BumpFactor", 0) > 0)
            factors_.normal_scale = factors_.height_scale = within(source_.number("BumpFactor", 1), 1e3);
        read_highlights();
        read_opacity();
    }

    void read_highlights() {
        const double exponent =
            number({"ShininessExponent", "Shininess"}, source_.number("ShininessExponent", 0));
        take_map({"SpecularFactor", "SpecularColor"}, material_.specular);
        if (document_.is_from_recent_blender()) {
            // It writes its own material into these properties, by rules that can be undone.
            factors_.roughness = within(1 - std::sqrt(exponent) / 10);
            factors_.specular = specular_weight(within(2 * source_.number("SpecularFactor", 0.25)));
            factors_.metallic = within(source_.number("ReflectionFactor", 0));
            take_map({"ShininessExponent", "Shininess"}, material_.roughness);
            take_map({"ReflectionFactor"}, material_.metallic);
            return;
        }
        if (exponent > 0) factors_.roughness = phong_roughness(within(exponent, largest_magnitude));
        if (StatedMap map; take_map({"ShininessExponent", "Shininess"}, map))
            material_.set_exponent_map(std::move(map));
        const bool is_lambert = lower_case(source_.child("ShadingModel").value().text) == "lambert";
        const double highlight = brightest_of(source_.vector("SpecularColor", {0.5, 0.5, 0.5})) *
                                 source_.number("SpecularFactor", 1);
        factors_.specular = is_lambert && !material_.roughness ? 0 : specular_weight(within(highlight));
        for (const std::string_view key : {"ReflectionFactor", "ReflectionColor"}) {
            const auto found = maps_.find(key);
            if (found == maps_.end()) continue;
            const std::string name = lower_case(found->second.object->child("FileName").value().text);
            if (name.find("metal", name.find_last_of("/\\") + 1) != name.npos)
                take_map({key}, material_.metallic);
        }
    }

    /// The transparency is a colour times a factor. Maya leaves the factor at 1, and others the colour at
    /// black.
    void read_opacity() {
        const double factor = source_.number("TransparencyFactor", 0);
        const Vec3 colour = source_.vector("TransparentColor");
        const double mean = (colour.x + colour.y + colour.z) / 3;
        const bool is_factor_alone = mean == 0 && factor < 1;
        const double opacity = source_.states("Opacity") ? source_.number("Opacity", 1)
                                                         : 1 - factor * (is_factor_alone ? 1 : mean);
        // Blender leaves out what its template says, and links the alpha where it is meant.
        material_.states_opacity = document_.is_from_blender() || source_.states("Opacity") ||
                                   source_.states("TransparentColor") ||
                                   (source_.states("TransparencyFactor") && factor < 1);
        const bool has_map =
            take_map({"TransparentColor", "TransparencyFactor", "Opacity"}, material_.opacity);
        if (opacity <= 0 && !document_.is_from_blender() && !has_map) {
            document_.import().warn_about(
                "material", source_.name, 0,
                "a material has no opacity at all, which exporters write by mistake, so it is opaque");
        }
        factors_.opacity = opacity > 0 || (document_.is_from_blender() && !has_map) ? within(opacity) : 1;
    }

    void read_physical() {
        const auto colour = [&](Keys keys, Vec3 absent) { return source_.vector(property(keys), absent); };
        const double base = number({"|base", "|baseweight"}, 1);
        factors_.colour = within(colour({"|basecolor"}, {}) * base);
        take_map({"|basecolor", "|color"}, material_.colour);
        material_.colour_map_factor = within(base);

        const bool is_glossiness = number({"|roughnessinv"}, 0) != 0 || number({"|useglossiness"}, 0) == 1;
        const double roughness = number({"|specularroughness", "|roughness", "|glossiness"}, 0.5);
        factors_.roughness = within(is_glossiness ? 1 - roughness : roughness);
        if (take_map({"|specularroughness", "|roughness", "|glossiness"}, material_.roughness))
            material_.roughness_map_is_glossiness = is_glossiness;
        factors_.metallic = within(number({"|metalness", "|metallic", "|basemetalness"}, 0));
        take_map({"|metalness", "|metallic", "|basemetalness"}, material_.metallic);
        factors_.specular = within(number({"|specularweight", "|reflectivity"}, 1));

        const double glow = number({"|emission", "|emissionweight", "|emissiveintensity"}, 1);
        factors_.emission =
            within(colour({"|emissioncolor", "|emitcolor", "|emissive"}, {}) * glow, largest_magnitude);
        if (take_map({"|emissioncolor", "|emitcolor", "|emissive", "|emission"}, material_.emission))
            material_.emission_map_factor = within(glow, largest_magnitude);

        if (number({"|enabletransmission"}, 1) != 0) {
            factors_.transmission =
                within(number({"|transmission", "|transparency", "|transmissionweight"}, 0));
            take_map({"|transmission", "|transparency", "|transmissionweight"}, material_.transmission);
        }
        if (factors_.transmission > 0.5F && !material_.colour)
            factors_.colour =
                within(colour({"|transmissioncolor", "|transcolor"}, colour({"|basecolor"}, {})));
        factors_.index = std::max(1.0F, within(number({"|specularior", "|transior"}, 1.5), 100));
        factors_.solid = number({"|thinwalled", "|geometrythinwalled"}, 0) == 0;
        if (number({"|enableclearcoat"}, 1) != 0)
            factors_.clearcoat = within(number({"|coat", "|coating", "|coatweight", "|clearcoat"}, 0));
        factors_.clearcoat_roughness = within(number({"|coatroughness", "|clearcoatroughness"}, 0));

        factors_.opacity = within(number({"|opacity", "|geometryopacity"}, 1));
        take_map({"|opacity", "|geometryopacity", "|cutout", "|alpha"}, material_.opacity);
        // Maya's Stingray shader has a switch for its colour map's alpha, and places all of its maps alike.
        material_.states_opacity = number({"|useopacitymap"}, 0) == 0;
        take_map({"|normalcamera", "|normal", "|norm", "|bump"}, material_.bumps);
        const Vec3 repeats = colour({"|uvscale"}, {1, 1, 1}), offset = colour({"|uvoffset"}, {});
        if (repeats == Vec3{1, 1, 1} && offset == Vec3{}) return;
        for (StatedMap* map : material_.maps())
            map->set_transform({{repeats.x, 0, 0}, {0, repeats.y, 0}, {0, 0, 1}, offset});
    }

    const Document& document_;
    const Object& source_;
    Textures& textures_;
    std::map<std::string, std::string_view, std::less<>> names_;  // of its properties, by key
    std::map<std::string, Connection, std::less<>> maps_;         // those that are still unused
    StatedMaterial material_;
    MeshMaterial& factors_ = material_.factors;
};

}  // namespace

StatedMaterial read_material(const Document& document, const Object& source, Textures& textures) {
    return FbxMaterialReader(document, source, textures).read();
}

}  // namespace equilux::fbx
