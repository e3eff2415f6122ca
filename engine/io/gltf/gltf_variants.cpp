#include "engine/io/gltf/gltf_variants.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/base/text.hpp"

namespace equilux {

namespace {

const tinygltf::Value::Array& listed(const tinygltf::Value& object, const std::string& name) {
    static const tinygltf::Value::Array none;
    const tinygltf::Value& list = property(object, name);
    return list.IsArray() ? list.Get<tinygltf::Value::Array>() : none;
}

}  // namespace

int chosen_variant(const GltfFile& file) {
    const std::string& wanted = file.import().variant();
    if (wanted.empty()) return -1;
    std::vector<std::string> names;
    for (const tinygltf::Value& variant :
         listed(extension(file.document().extensions, "KHR_materials_variants"), "variants")) {
        const tinygltf::Value& name = property(variant, "name");
        names.push_back(name.IsString() ? name.Get<std::string>() : "");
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

int material_in_variant(const tinygltf::Primitive& primitive, int variant) {
    if (variant < 0) return primitive.material;
    for (const tinygltf::Value& mapping :
         listed(extension(primitive.extensions, "KHR_materials_variants"), "mappings")) {
        const auto is_chosen = [&](const tinygltf::Value& index) { return number_or(index, -1) == variant; };
        if (std::ranges::any_of(listed(mapping, "variants"), is_chosen))
            return static_cast<int>(
                std::clamp(number_or(property(mapping, "material"), primitive.material), -1.0, 1e9));
    }
    return primitive.material;
}

}  // namespace equilux
