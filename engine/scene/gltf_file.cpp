#include "engine/scene/gltf_file.hpp"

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

template <typename Stored>
double load(const char* bytes, bool normalized = false) {
    Stored value;
    std::memcpy(&value, bytes, sizeof value);
    return normalized ? std::max(-1.0, static_cast<double>(value) / std::numeric_limits<Stored>::max())
                      : value;
}

using ComponentLoader = double (*)(const char*, bool);

ComponentLoader loader_for(int component_type) {
    switch (component_type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return load<std::int8_t>;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return load<std::uint8_t>;
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return load<std::int16_t>;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return load<std::uint16_t>;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return load<std::uint32_t>;
        case TINYGLTF_COMPONENT_TYPE_FLOAT:
            return [](const char* bytes, bool) { return load<float>(bytes); };
        default:
            return nullptr;
    }
}

bool is_unsigned(int component_type) {
    return component_type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE ||
           component_type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
           component_type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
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
            if (size < json_start || load<std::uint32_t>(&content[8]) > size)
                import.fail("the file is truncated after {} bytes", size);
            const auto json_size = static_cast<std::size_t>(load<std::uint32_t>(&content[12]));
            check_nesting(std::string_view(content).substr(json_start, json_size), import);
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

template <typename Number>
std::vector<Number> GltfFile::read_view(int view, std::size_t offset, std::size_t count, std::size_t width,
                                        int component_type, bool normalized) const {
    const std::string_view bytes = view_bytes(view);
    const ComponentLoader loader = loader_for(component_type);
    if (loader == nullptr) import_.fail("component type {} is not one of glTF's", component_type);
    const std::size_t component_size = tinygltf::GetComponentSizeInBytes(component_type);
    const std::size_t element_size = width * component_size;
    const std::size_t stride = std::max(document_.bufferViews[view].byteStride, element_size);
    if (count == 0) return {};
    if (offset > bytes.size() || element_size > bytes.size() - offset ||
        count - 1 > (bytes.size() - offset - element_size) / stride) {
        import_.fail("an accessor of {} elements runs past the end of buffer view {}", count, view);
    }
    std::vector<Number> numbers(count * width);
    for (std::size_t element = 0; element < count; ++element) {
        for (std::size_t part = 0; part < width; ++part) {
            const char* stored = &bytes[offset + element * stride + part * component_size];
            numbers[element * width + part] = static_cast<Number>(loader(stored, normalized));
        }
    }
    return numbers;
}

template <typename Number>
Elements<Number> GltfFile::read_accessor(int index) const {
    const tinygltf::Accessor& accessor = at(document_.accessors, index, "accessor");
    const std::size_t width = tinygltf::GetNumComponentsInType(accessor.type);
    Elements<Number> elements{width};
    if (accessor.bufferView >= 0) {
        elements.numbers = read_view<Number>(accessor.bufferView, accessor.byteOffset, accessor.count, width,
                                             accessor.componentType, accessor.normalized);
    } else {
        // These zeros cost the file nothing, so their count could exhaust memory.
        constexpr std::size_t zeros_limit = std::size_t{1} << 22U;
        if (accessor.count > zeros_limit) {
            import_.fail("accessor {} has no data for {} elements, and the limit is {}", index,
                         accessor.count, zeros_limit);
        }
        elements.numbers.resize(accessor.count * width);
    }
    if (!accessor.sparse.isSparse) return elements;

    const auto& sparse = accessor.sparse;
    if (!is_unsigned(sparse.indices.componentType))
        import_.fail("accessor {} has signed sparse indices", index);
    const auto places = read_view<std::uint32_t>(sparse.indices.bufferView, sparse.indices.byteOffset,
                                                 sparse.count, 1, sparse.indices.componentType, false);
    const auto values = read_view<Number>(sparse.values.bufferView, sparse.values.byteOffset, sparse.count,
                                          width, accessor.componentType, accessor.normalized);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (places[i] >= accessor.count)
            import_.fail("sparse index {} of accessor {} is out of range", places[i], index);
        std::copy_n(&values[i * width], width, &elements.numbers[places[i] * width]);
    }
    return elements;
}

Elements<float> GltfFile::floats(int accessor, std::size_t least_width, std::size_t most_width,
                                 std::string_view what) const {
    Elements<float> elements = read_accessor<float>(accessor);
    if (elements.width < least_width || elements.width > most_width) {
        import_.fail("{} in accessor {} has {} components, expected {}", what, accessor, elements.width,
                     most_width);
    }
    const auto wrong = std::ranges::find_if_not(elements.numbers, is_moderate);
    if (wrong != elements.numbers.end()) {
        import_.fail("{} {} in accessor {} holds {}, expected a finite number up to {:g}", what,
                     (wrong - elements.numbers.begin()) / elements.width, accessor, *wrong,
                     largest_magnitude);
    }
    return elements;
}

std::vector<std::uint32_t> GltfFile::indices(int accessor) const {
    const tinygltf::Accessor& layout = at(document_.accessors, accessor, "accessor");
    if (layout.type != TINYGLTF_TYPE_SCALAR || !is_unsigned(layout.componentType)) {
        import_.fail("accessor {} is used for indices, but does not hold unsigned integers", accessor);
    }
    return read_accessor<std::uint32_t>(accessor).numbers;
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
