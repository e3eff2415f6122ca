#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "engine/base/text.hpp"
#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

namespace {

bool is_supported(std::string_view name) {
    constexpr auto supported = std::to_array<std::string_view>(
        {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_animation_pointer",
         "KHR_draco_mesh_compression", "KHR_lights_punctual", "KHR_materials_anisotropy",
         "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission", "KHR_materials_dispersion",
         "KHR_materials_emissive_strength", "KHR_materials_ior", "KHR_materials_iridescence",
         "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen", "KHR_materials_specular",
         "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_variants",
         "KHR_materials_volume", "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_node_visibility",
         "KHR_texture_transform",
         // Its fallback image is used, or else each texture gets its own warning.
         "KHR_texture_basisu",
         // These change nothing in a picture.
         "KHR_xmp", "KHR_xmp_json_ld", "KHR_node_hoverability", "KHR_node_selectability", "CESIUM_RTC"});
    return std::ranges::find(supported, name) != supported.end();
}

/// By glTF's naming rule, the second word of a name is what it extends.
bool affects_only_appearance(std::string_view name) {
    constexpr std::array<std::string_view, 6> scopes{"_material", "_texture", "_technique",
                                                     "_light",    "_image",   "_blend"};
    return std::ranges::any_of(scopes, [&](std::string_view scope) { return name.find(scope) != name.npos; });
}

}  // namespace

void check_gltf_extensions(const Json& root, Import& import) {
    for (const std::string list : {"extensionsRequired", "extensionsUsed"}) {
        for (const Json& item : listed(root, list)) {
            const std::string name = item.is_string() ? item.get<std::string>() : item.dump();
            if (is_supported(name)) continue;
            if (list == "extensionsRequired" && !affects_only_appearance(name))
                import.fail("needs the unsupported extension {}; export it again without that", name);
            import.warn("ignoring the unsupported extension {}", name);
        }
    }
}

int chosen_variant(const GltfFile& file) {
    const std::string& wanted = file.import().variant();
    if (wanted.empty()) return -1;
    std::vector<std::string> names;
    for (const Json& variant : listed(extension(file.root(), "KHR_materials_variants"), "variants")) {
        names.push_back(text_in(variant, "name"));
    }
    auto found = std::ranges::find(names, wanted);
    if (found == names.end()) found = std::ranges::find(names, lower_case(wanted), lower_case);
    if (found != names.end()) return static_cast<int>(found - names.begin());
    std::string choices;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (std::to_string(i) == wanted) return static_cast<int>(i);
        choices += fmt::format("{}{} '{}'", i == 0 ? "" : ", ", i, names[i]);
    }
    file.import().fail("there is no variant '{}'; the file has {}", wanted,
                       choices.empty() ? "none to choose from" : choices);
}

int material_in_variant(const Json& primitive, int variant) {
    const int usual = index_in(primitive, "material");
    for (const Json& mapping : listed(extension(primitive, "KHR_materials_variants"), "mappings")) {
        if (variant >= 0 && std::ranges::count(indices_in(mapping, "variants"), variant) > 0)
            return index_in(mapping, "material", usual);
    }
    return usual;
}

}  // namespace equilux::gltf
