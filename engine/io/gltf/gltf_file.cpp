#include "engine/io/gltf/gltf_file.hpp"

#include <map>
#include <set>
#include <utility>

#include "engine/io/uri.hpp"

namespace equilux::gltf {

namespace {

void collect_textures(const Json& value, std::set<int>& textures) {
    if (!value.is_object()) return;
    for (const auto& [key, item] : value.items()) {
        if (key == "extras" || key == "occlusionTexture") continue;
        if (key.ends_with("Texture")) textures.insert(index_in(item, "index"));
        collect_textures(item, textures);
    }
}

/// Beside a KTX2, AVIF or DDS image, `source` is the fallback. Without one, the decoder names the format.
int source_of(const Json& texture) {
    int source = index_in(texture, "source", index_in(extension(texture, "EXT_texture_webp"), "source"));
    for (const Json& alternative : property(texture, "extensions"))
        source = source >= 0 ? source : index_in(alternative, "source");
    return source;
}

}  // namespace

GltfFile::GltfFile(Import& import) : import_(import), images_(import) {
    read_container();
    read_layout();
    check_size_of_meshes();
    check_count_of_instances();
    decompress_meshopt();
    decompress_draco();
}

void GltfFile::check_size_of_meshes() const {
    const auto count = [&](int accessor) {
        const bool known = accessor >= 0 && std::cmp_less(accessor, accessors_.size());
        return known ? static_cast<double>(accessors_[accessor].count) : 0;
    };
    double triangles = 0, bytes = 0;
    for (const std::vector<Primitive>& mesh : meshes_) {
        std::set<Attributes> vertex_sets;
        for (const Primitive& primitive : mesh) {
            if (primitive.mode < Triangles || !primitive.attributes.contains("POSITION")) continue;
            const double vertices = count(primitive.attributes.at("POSITION"));
            if (vertices > 3 * triangle_limit)
                import_.fail("a mesh has more vertices than the limit of 300 million");
            const double corners = primitive.indices >= 0 ? count(primitive.indices) : vertices;
            triangles += primitive.mode == Triangles ? corners / 3 : corners;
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
    const std::optional<std::string_view>& bytes = at(buffers_, buffer, "buffer");
    if (!bytes) import_.fail("damaged, truncated or incomplete glTF: buffer {} has no data", buffer);
    if (offset > bytes->size() || length > bytes->size() - offset)
        import_.fail("buffer view {} runs past the end of its buffer", view);
    return bytes->substr(offset, length);
}

std::string_view GltfFile::view_bytes(int view) const {
    const BufferView& range = at(views_, view, "buffer view");
    return buffer_range(range.buffer, range.offset, range.length, view);
}

int GltfFile::add_buffer(std::string bytes) {
    buffers_.emplace_back(storage_.emplace_back(std::move(bytes)));
    return static_cast<int>(buffers_.size()) - 1;
}

ImageSource GltfFile::image_source(int image) const {
    const Json& source = at(list("images"), image, "image");
    const std::string uri = text_in(source, "uri");
    const int view = index_in(source, "bufferView");
    if (view < 0 && !uri.empty()) return {uri, find_uri(import_, uri)};
    return {fmt::format("image {}", image), std::nullopt,
            view >= 0                    ? view_bytes(view)
            : data_uris_.contains(image) ? data_uris_.at(image)
                                         : ""};
}

int GltfFile::image_of_texture(int texture, SharedList<TextureImage>& images) const {
    if (!std::exchange(images_are_decoded_, true)) {
        std::vector<ImageSource> sources;
        std::set<int> textures;
        for (const Json& material : list("materials")) collect_textures(material, textures);
        for (const int used : textures) {
            if (used < 0 || std::cmp_greater_equal(used, list("textures").size())) continue;
            if (const int source = source_of(list("textures")[used]); source >= 0)
                sources.push_back(image_source(source));
        }
        images_.decode_ahead(sources);
    }
    const int source = source_of(at(list("textures"), texture, "texture"));
    if (source >= 0) return images_.add(image_source(source), images);
    import_.warn("texture {} is left out: it names no image", texture);
    return -1;
}

}  // namespace equilux::gltf
