#include <algorithm>
#include <array>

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

}  // namespace equilux::gltf
