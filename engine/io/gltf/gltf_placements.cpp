// What places a mesh besides its node: the joints of a skin, and EXT_mesh_gpu_instancing.

#include <algorithm>
#include <array>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

namespace {

const Json& instancing_attributes(const Json& node) {
    return property(extension(node, "EXT_mesh_gpu_instancing"), "attributes");
}

/// All of the attributes have this count. Zero for a node that is not instanced.
std::size_t count_of_copies(const GltfFile& file, const Json& node) {
    for (const Json& accessor : instancing_attributes(node)) {
        if (index_or(accessor) >= 0) return file.accessor(index_or(accessor)).count;
    }
    return 0;
}

Vec3 vec3_at(const std::vector<float>& numbers, std::size_t first) {
    return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

}  // namespace

void GltfFile::check_count_of_instances() const {
    double count = 0;
    for (const Json& node : list("nodes")) {
        if (index_in(node, "mesh") >= 0)
            count += std::max(1.0, static_cast<double>(count_of_copies(*this, node)));
    }
    if (count > instance_limit) import_.fail("more instances than the limit of 10 million");
    import_.check_expansion(count * (sizeof(Transform) + sizeof(Instance)));
}

std::vector<Transform> read_gltf_copies(const GltfFile& file, const Json& node) {
    const std::size_t count = count_of_copies(file, node);
    const auto read = [&](const std::string& name, std::size_t width) {
        const int accessor = index_in(instancing_attributes(node), name);
        if (accessor < 0) return std::vector<float>();
        Elements<float> elements = file.floats(accessor, width, width, name);
        if (elements.size() != count)
            file.import().fail("a node has {} values of {} for {} instances", elements.size(), name, count);
        return std::move(elements.numbers);
    };
    const std::vector<float> positions = read("TRANSLATION", 3), rotations = read("ROTATION", 4),
                             scales = read("SCALE", 3);
    std::vector<Transform> copies(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 imaginary = rotations.empty() ? Vec3{} : vec3_at(rotations, 4 * i);
        copies[i] = Transform::compose(scales.empty() ? Vec3{1, 1, 1} : vec3_at(scales, 3 * i), imaginary,
                                       imaginary == Vec3{} ? 1 : rotations[4 * i + 3],
                                       positions.empty() ? Vec3{} : vec3_at(positions, 3 * i));
    }
    return copies;
}

Skin read_gltf_skin(const GltfFile& file, int index, const std::vector<int>& node_numbers) {
    const Json& source = file.at(file.list("skins"), index, "skin");
    const std::vector<int> joints = indices_in(source, "joints");
    const int accessor = index_in(source, "inverseBindMatrices");
    std::vector<float> matrices;
    if (accessor >= 0) {
        matrices = file.floats(accessor, 16, 16, "inverseBindMatrices").numbers;
        if (matrices.size() < 16 * joints.size())
            file.import().fail("skin {} has fewer inverseBindMatrices than joints", index);
    }
    Skin skin;
    for (const int node : joints) {
        const auto column = [&](std::size_t i) { return vec3_at(matrices, 16 * skin.size() + 4 * i); };
        skin.push_back(
            {static_cast<std::uint32_t>(file.at(node_numbers, node, "joint")),
             matrices.empty() ? Transform{} : Transform{column(0), column(1), column(2), column(3)}});
    }
    return skin;
}

}  // namespace equilux::gltf
