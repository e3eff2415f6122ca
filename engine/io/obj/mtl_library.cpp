#include "engine/io/obj/mtl_library.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "engine/base/text.hpp"
#include "engine/io/import.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

namespace {

enum class Value { Colour, Number, Text };

struct Statement {
    std::string_view spelling;  ///< The one that tinyobjloader knows.
    Value value = Value::Text;
};

/// By keyword in lower case.
std::map<std::string, Statement> statements(bool from_blender) {
    std::map<std::string, Statement> all;
    const auto add = [&](Value value, std::initializer_list<std::string_view> spellings) {
        for (const std::string_view spelling : spellings) all[lower_case(spelling)] = {spelling, value};
    };
    add(Value::Colour, {"Kd", "Ks", "Ke"});
    add(Value::Number, {"Ns", "Ni", "d", "Tr", "Pr", "Pm", "illum"});
    add(Value::Text, {"newmtl", "map_Kd", "map_Ks", "map_Ke", "map_Ns", "map_Pr", "map_Pm", "map_d",
                      "map_bump", "bump", "norm", "disp"});
    if (from_blender) {
        add(Value::Colour, {"Ka", "Tf"});
        all["map_ns"] = {"map_Pr"};
        all["refl"] = all["map_refl"] = {"map_Pm"};
    }
    return all;
}

/// tinyobjloader takes a bad number for zero, `Kd 0.5` for red, and a byte order mark for part of a keyword.
std::string tidy(TextLines& lines, bool from_blender) {
    const std::map<std::string, Statement> known = statements(from_blender);
    std::string text;
    while (lines.next_line()) {
        const auto found = known.find(lines.keyword());
        if (found == known.end()) continue;
        const auto [spelling, value] = found->second;
        text += spelling;
        if (value == Value::Colour) {
            const float red = lines.single("a colour", any_number);
            const bool grey = lines.at_line_end();
            const float green = grey ? red : lines.single("a colour", any_number);
            const float blue = grey ? red : lines.single("a colour", any_number);
            text += fmt::format(" {} {} {}\n", red, green, blue);
        } else if (value == Value::Number) {
            const float number = lines.single("a value", any_number);
            text += fmt::format(" {}\n", spelling == "Pr" ? std::max(number, stated_zero) : number);
        } else {
            text += fmt::format(" {}\n", lines.name());
        }
    }
    return text;
}

Rgb to_rgb(const float* values, double most = 1) {
    return {clamped(values[0], 0, most), clamped(values[1], 0, most), clamped(values[2], 0, most)};
}

float brightest(Rgb colour) {
    return std::max({colour.r, colour.g, colour.b});
}

/// Blender's exporter writes its own material into MTL's fields, by rules that can be undone.
void undo_blender_export(const tinyobj::material_t& source, MeshMaterial& material) {
    if (source.roughness == 0) material.roughness = 1 - std::sqrt(clamped(source.shininess / 1000));
    if (source.metallic == 0 && (source.illum == 3 || source.illum == 6))
        material.metallic = clamped(source.ambient[0]);
    material.transmission = clamped(source.transmittance[0]);
}

bool is_nearly_black(const tinyobj::material_t& source) {
    return brightest(to_rgb(source.diffuse)) < 0.1F && source.diffuse_texname.empty();
}

/// Maya writes illum 4 for opaque materials too.
bool is_glass(const tinyobj::material_t& source) {
    return source.illum == 6 || source.illum == 7 || (source.illum == 4 && source.dissolve < 1);
}

bool is_metal(const tinyobj::material_t& source) {
    return source.illum == 3 || source.illum == 5 ||
           (is_nearly_black(source) && brightest(to_rgb(source.specular)) > 0.5F);
}

void apply_illumination_model(const tinyobj::material_t& source, MeshMaterial& material) {
    if (is_glass(source)) {
        material.transmission = material.specular = material.opacity = 1;
        if (is_nearly_black(source)) material.colour = {1, 1, 1};
    } else if (is_metal(source) && material.metallic == 0) {
        material.metallic = 1;
    }
}

}  // namespace

float phong_roughness(float exponent) {
    // GGX's alpha is the roughness squared, and the widths match at alpha^2 = 2 / (exponent + 2).
    return std::pow(2 / (std::max(exponent, 0.0F) + 2), 0.25F);
}

float specular_weight(float ks) {
    return clamped(2 * ks);
}

bool MtlDefinition::takes_colour_from_ks() const {
    return !from_blender && !is_glass(source) && is_metal(source) && is_nearly_black(source);
}

MeshMaterial MtlDefinition::factors() const {
    MeshMaterial material;
    material.colour = to_rgb(takes_colour_from_ks() ? source.specular : source.diffuse);
    material.emission = to_rgb(source.emission, largest_magnitude);
    // Exporters that write Pr may leave Ks out.
    const float specular = brightest(to_rgb(source.specular));
    material.specular =
        specular == 0 && source.roughness > 0 && !from_blender ? 1 : specular_weight(specular);
    material.roughness = source.roughness > 0 ? clamped(source.roughness) : phong_roughness(source.shininess);
    material.metallic = clamped(source.metallic);
    material.opacity = clamped(source.dissolve);
    if (source.ior > 1) material.index = source.ior;
    (from_blender ? undo_blender_export : apply_illumination_model)(source, material);
    if (material.opacity < 1) material.alpha_mode = AlphaMode::Blend;
    return material;
}

std::vector<MtlDefinition> read_mtl_library(const std::filesystem::path& path) {
    std::istringstream input(read_input(path));
    // The first bytes may be a byte order mark.
    const bool from_blender = input.view().substr(0, 12).find("# Blender") != std::string_view::npos;
    TextLines lines(input, path.string());
    std::istringstream text(tidy(lines, from_blender));
    std::map<std::string, int> numbers;
    std::vector<tinyobj::material_t> sources;
    tinyobj::LoadMtl(&numbers, &sources, &text, nullptr, nullptr);
    std::vector<MtlDefinition> definitions;
    definitions.reserve(sources.size());
    for (tinyobj::material_t& source : sources)
        definitions.push_back({std::move(source), path, from_blender});
    return definitions;
}

}  // namespace equilux
