#include "engine/io/gltf/gltf_file.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/base/text.hpp"

namespace equilux::gltf {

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
