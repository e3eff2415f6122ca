#include "engine/io/gltf/gltf_file.hpp"

#include <limits>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "engine/io/uri.hpp"

namespace equilux {

GltfFile::GltfFile(Import& import) : import_(import), container_(import), images_(import) {
    const std::string json = std::move(container_.json);
    if (json.size() > std::numeric_limits<unsigned>::max()) import.fail("larger than glTF's limit of 4 GiB");
    std::string error, warning;
    bool parsed = false;
    try {
        parsed = tinygltf::TinyGLTF().LoadASCIIFromString(&document_, &error, &warning, json.data(),
                                                          static_cast<unsigned>(json.size()), "");
    } catch (const std::logic_error& thrown) {
        error = thrown.what();
    }
    if (!parsed) import.fail("damaged, truncated or incomplete glTF: {}", error);
    if (!error.empty()) import.warn("{}", error);
    check_size_of_meshes();
    check_count_of_instances();
    decompress_meshopt();
    decompress_draco();
}

void GltfFile::check_size_of_meshes() const {
    const auto count = [&](int accessor) {
        const bool known = accessor >= 0 && std::cmp_less(accessor, document_.accessors.size());
        return known ? static_cast<double>(document_.accessors[accessor].count) : 0;
    };
    double triangles = 0, bytes = 0;
    for (const tinygltf::Mesh& mesh : document_.meshes) {
        std::set<std::map<std::string, int>> vertex_sets;
        for (const tinygltf::Primitive& primitive : mesh.primitives) {
            if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION"))
                continue;
            const double vertices = count(primitive.attributes.at("POSITION"));
            if (vertices > 3 * triangle_limit)
                import_.fail("a mesh has more vertices than the limit of 300 million");
            const double corners = primitive.indices >= 0 ? count(primitive.indices) : vertices;
            triangles += primitive.mode == TINYGLTF_MODE_TRIANGLES ? corners / 3 : corners;
            if (!vertex_sets.insert(primitive.attributes).second) continue;
            bytes += vertices * sizeof(Float3) * static_cast<double>(primitive.attributes.size());
            for (const auto& target : primitive.targets)
                bytes += vertices * sizeof(Float3) * static_cast<double>(target.size());
        }
    }
    if (triangles > triangle_limit) import_.fail("more triangles than the limit of 100 million");
    import_.check_expansion(bytes + triangles * sizeof(Triangle));
}

std::string_view GltfFile::buffer_range(int buffer, std::size_t offset, std::size_t length, int view) const {
    const std::optional<std::string_view>& bytes = at(container_.buffers, buffer, "buffer");
    if (!bytes) import_.fail("damaged, truncated or incomplete glTF: buffer {} has no data", buffer);
    if (offset > bytes->size() || length > bytes->size() - offset)
        import_.fail("buffer view {} runs past the end of its buffer", view);
    return bytes->substr(offset, length);
}

std::string_view GltfFile::view_bytes(int view) const {
    const tinygltf::BufferView& range = at(document_.bufferViews, view, "buffer view");
    return buffer_range(range.buffer, range.byteOffset, range.byteLength, view);
}

int GltfFile::add_buffer(std::string bytes) {
    container_.buffers.emplace_back(container_.storage.emplace_back(std::move(bytes)));
    return static_cast<int>(container_.buffers.size()) - 1;
}

ImageSource GltfFile::image_source(int image) const {
    const auto& [uri, bytes, view] = at(container_.images, image, "image");
    if (view < 0 && !uri.empty()) return {uri, find_uri(import_, uri)};
    return {fmt::format("image {}", image), std::nullopt, view >= 0 ? view_bytes(view) : bytes};
}

int GltfFile::source_of(const tinygltf::Texture& texture) {
    // Beside a KTX2, AVIF or DDS image, `source` is the fallback. Without one, the decoder names the format.
    int source = texture.source;
    const auto consider = [&](const tinygltf::Value& alternative) {
        if (source < 0 && property(alternative, "source").IsInt())
            source = property(alternative, "source").GetNumberAsInt();
    };
    consider(extension(texture.extensions, "EXT_texture_webp"));
    for (const auto& [name, alternative] : texture.extensions) consider(alternative);
    return source;
}

int GltfFile::image_of_texture(int texture, SharedList<TextureImage>& images) const {
    if (!std::exchange(images_are_decoded_, true)) {
        std::vector<ImageSource> sources;
        for (const int used : container_.material_textures) {
            if (used < 0 || std::cmp_greater_equal(used, document_.textures.size())) continue;
            if (const int source = source_of(document_.textures[used]); source >= 0)
                sources.push_back(image_source(source));
        }
        images_.decode_ahead(sources);
    }
    const int source = source_of(at(document_.textures, texture, "texture"));
    if (source >= 0) return images_.add(image_source(source), images);
    import_.warn("texture {} is left out: it names no image", texture);
    return -1;
}

const tinygltf::Value& extension(const tinygltf::ExtensionMap& extensions, const std::string& name) {
    static const tinygltf::Value absent;
    const auto found = extensions.find(name);
    return found != extensions.end() ? found->second : absent;
}

const tinygltf::Value& property(const tinygltf::Value& object, const std::string& name) {
    // Anything but an object has an empty map.
    return extension(object.Get<tinygltf::Value::Object>(), name);
}

double number_or(const tinygltf::Value& value, double fallback) {
    return value.IsNumber() ? value.GetNumberAsDouble() : fallback;
}

}  // namespace equilux
