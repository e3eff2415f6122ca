#include "engine/io/gltf/gltf_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>

namespace equilux {

namespace {

bool is_supported(std::string_view extension_name) {
    constexpr std::array<std::string_view, 7> supported{
        "KHR_lights_punctual",  "KHR_materials_emissive_strength",
        "KHR_materials_ior",    "KHR_materials_transmission",
        "KHR_materials_volume", "KHR_mesh_quantization",
        "KHR_texture_transform"};
    return std::ranges::find(supported, extension_name) != supported.end();
}

/// Decoding waits until a material needs the image. One in a buffer view is not touched, as its range is
/// unchecked.
bool keep_encoded(tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
                  int /*width*/, int /*height*/, const unsigned char* bytes, int size, void* /*user*/) {
    if (image->bufferView < 0 && image->uri.empty()) image->image.assign(bytes, bytes + size);
    return true;
}

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    return word;
}

std::string_view as_text(const std::vector<unsigned char>& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// tinygltf copies nested values by recursion, which a deep enough file would turn into a stack overflow.
void check_nesting(std::string_view json, const Import& import) {
    constexpr int nesting_limit = 200;
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < json.size(); ++i) {
        const char letter = json[i];
        if (letter == '"') quoted = !quoted;
        if (letter == '\\') ++i;
        if (quoted) continue;
        if (letter == ']' || letter == '}') --depth;
        if ((letter == '[' || letter == '{') && ++depth > nesting_limit)
            import.fail("the JSON is nested deeper than the limit of {}", nesting_limit);
    }
}

std::string unescape_uri(std::string uri) {
    for (std::size_t at = uri.find('%'); at != std::string::npos && at + 2 < uri.size();
         at = uri.find('%', at + 1)) {
        unsigned char letter = 0;
        const char* end = &uri[at + 3];
        if (std::from_chars(&uri[at + 1], end, letter, 16).ptr == end)
            uri.replace(at, 3, 1, static_cast<char>(letter));
    }
    return uri;
}

}  // namespace

GltfFile::GltfFile(Import& import) : import_(import) {
    std::string content = read_input(import.path());
    if (content.size() > std::numeric_limits<unsigned>::max())
        import.fail("larger than glTF's limit of 4 GiB");
    const auto size = static_cast<unsigned>(content.size());
    // tinygltf's check of the binary chunk's length forgets that chunk's 8-byte header.
    content.append(8, '\0');

    tinygltf::TinyGLTF parser;
    parser.SetImageLoader(keep_encoded, nullptr);
    const std::string folder = std::filesystem::absolute(import.path()).parent_path().string();
    std::string error;
    std::string missing_images;  // reported later, and only for images in use
    bool parsed = false;
    try {
        if (content.starts_with("glTF")) {
            constexpr std::size_t json_start = 20;
            if (size < json_start || word_at(content, 8) > size)
                import.fail("the file is truncated after {} bytes", size);
            check_nesting(std::string_view(content).substr(json_start, word_at(content, 12)), import);
            parsed = parser.LoadBinaryFromMemory(&document_, &error, &missing_images,
                                                 reinterpret_cast<const unsigned char*>(content.data()), size,
                                                 folder);
        } else {
            check_nesting(content, import);
            parsed =
                parser.LoadASCIIFromString(&document_, &error, &missing_images, content.data(), size, folder);
        }
    } catch (const std::logic_error& thrown) {
        // An empty buffer makes it throw from std::vector::at.
        error = thrown.what();
    }
    // A compressed mesh also fails to parse, and the extension is the better explanation.
    check_version_and_extensions();
    if (!parsed) import.fail("damaged, truncated or incomplete glTF: {}", error);
    if (!error.empty()) import.warn("{}", error);
    // tinygltf has read the buffers' files, which must still be noted as the model's.
    for (const tinygltf::Buffer& buffer : document_.buffers) {
        if (!buffer.uri.empty() && !buffer.uri.starts_with("data:"))
            import.find(import.path(), unescape_uri(buffer.uri));
    }
}

void GltfFile::check_version_and_extensions() const {
    const std::string& version = document_.asset.version;
    if (!version.empty() && !version.starts_with('2'))
        import_.fail("found glTF {}, expected glTF 2", version);
    for (const std::string& name : document_.extensionsRequired) {
        if (!is_supported(name))
            import_.fail("needs the unsupported extension {}; export it again without that", name);
    }
    for (const std::string& name : document_.extensionsUsed) {
        if (!is_supported(name)) import_.warn("ignoring the unsupported extension {}", name);
    }
}

std::string_view GltfFile::view_bytes(int view) const {
    const tinygltf::BufferView& range = at(document_.bufferViews, view, "buffer view");
    const std::string_view buffer = as_text(at(document_.buffers, range.buffer, "buffer").data);
    if (range.byteOffset > buffer.size() || range.byteLength > buffer.size() - range.byteOffset) {
        import_.fail("buffer view {} runs past the end of its buffer", view);
    }
    return buffer.substr(range.byteOffset, range.byteLength);
}

std::string GltfFile::image_bytes(int image) const {
    const tinygltf::Image& source = at(document_.images, image, "image");
    if (source.bufferView >= 0) return std::string(view_bytes(source.bufferView));
    if (source.uri.empty()) return std::string(as_text(source.image));
    // Exporters do not always escape their names, and some write Windows paths.
    for (const std::string& name : {unescape_uri(source.uri), source.uri}) {
        if (const auto path = import_.find(import_.path(), name)) return read_input(*path);
    }
    return {};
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
