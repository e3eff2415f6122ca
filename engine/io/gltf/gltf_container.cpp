// Takes a file apart into its JSON, its buffers, and the layout of its meshes within those.

#include <cstdint>
#include <cstring>
#include <utility>

#include "engine/io/gltf/gltf_file.hpp"
#include "engine/io/uri.hpp"

namespace equilux::gltf {

namespace {

struct Chunks {
    std::string_view json;
    std::optional<std::string_view> binary;
};

Chunks split(std::string_view content, const Import& import) {
    if (!content.starts_with("glTF")) return {content};
    const auto part = [&](std::size_t offset, std::size_t size) {
        if (offset + size > content.size())
            import.fail("the file is truncated after {} bytes", content.size());
        return content.substr(offset, size);
    };
    const auto word = [&](std::size_t offset) {
        std::uint32_t value = 0;
        std::memcpy(&value, part(offset, sizeof value).data(), sizeof value);
        return std::size_t{value};
    };
    if (word(4) == 1)
        import.fail("found glTF 1, expected glTF 2; convert it with gltf-pipeline, or export it again");
    const std::size_t size = part(0, word(8)).size();
    Chunks chunks{part(20, word(12))};
    for (std::size_t next = 20 + word(12); !chunks.binary && next + 8 <= size; next += 8 + word(next)) {
        if (part(next + 4, 3) == "BIN") chunks.binary = part(next + 8, word(next));
    }
    return chunks;
}

/// Values are copied by recursion, which a deep enough file would turn into a stack overflow.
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

Attributes attributes_of(const Json& object) {
    Attributes attributes;
    for (const auto& [name, accessor] : object.items()) {
        if (object.is_object()) attributes[name] = index_or(accessor);
    }
    return attributes;
}

std::optional<std::string_view> read_buffer(const Json& buffer, std::size_t number,
                                            std::optional<std::string_view> binary,
                                            std::deque<std::string>& storage, Import& import) {
    for (const char* compression : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
        if (property(extension(buffer, compression), "fallback") == true) return std::nullopt;
    }
    const std::string uri = text_in(buffer, "uri");
    std::string_view bytes;
    if (uri.empty()) {
        if (!binary || number > 0) return std::nullopt;
        bytes = *binary;
    } else if (uri.starts_with("data:")) {
        std::optional<std::string> decoded = decode_data_uri(uri);
        if (!decoded) import.fail("damaged glTF: the data of buffer {} is not base 64", number);
        bytes = storage.emplace_back(std::move(*decoded));
    } else if (const auto path = find_uri(import, uri)) {
        bytes = storage.emplace_back(import.read_data(*path));
    } else {
        import.fail("its buffer {} is missing, or is not an ordinary file", uri);
    }
    const Json& length = property(buffer, "byteLength");
    if (!length.is_number() || length < 0 || length > bytes.size()) {
        import.fail("damaged, truncated or incomplete glTF: buffer {} has {} bytes, and its byteLength is {}",
                    number, bytes.size(), length.dump());
    }
    return bytes.substr(0, length.get<std::size_t>());
}

}  // namespace

void GltfFile::read_container() try {
    const Chunks chunks = split(storage_.emplace_back(import_.read_data(import_.path())), import_);
    check_nesting(chunks.json, import_);
    root_ = Json::parse(chunks.json);
    if (!chunks.binary) std::string().swap(storage_.front());

    const std::string version = text_in(property(root_, "asset"), "version");
    if (version.starts_with('1') || property(root_, "meshes").is_object())
        import_.fail("found glTF 1, expected glTF 2; convert it with gltf-pipeline, or export it again");
    if (version.empty()) import_.fail("damaged, truncated or incomplete glTF: its asset has no version");
    if (!version.starts_with('2')) import_.fail("found glTF {}, expected glTF 2", version);
    check_gltf_extensions(root_, import_);

    for (const Json& buffer : list("buffers"))
        buffers_.push_back(read_buffer(buffer, buffers_.size(), chunks.binary, storage_, import_));
    root_.erase("buffers");
    for (int image = 0; image < std::ssize(list("images")); ++image) {
        const std::string uri = text_in(list("images")[image], "uri");
        if (!uri.starts_with("data:")) continue;
        // What is not base 64 is left for the image's decoder to call damaged.
        data_uris_[image] = storage_.emplace_back(decode_data_uri(uri).value_or("?"));
        root_["images"][image].erase("uri");
    }
} catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    import_.fail("damaged, truncated or incomplete glTF: {}", cause.substr(cause.find(' ') + 1));
}

std::size_t GltfFile::size_in(const Json& object, const std::string& name, bool is_required) const {
    const double number = number_in(object, name, is_required ? -1 : 0);
    if (number < 0 || number != std::floor(number))
        import_.fail("damaged, truncated or incomplete glTF: a {} is missing, or is not a whole number",
                     name);
    return static_cast<std::size_t>(std::min(number, 0x1p53));
}

void GltfFile::read_layout() {
    for (const Json& view : list("bufferViews"))
        views_.push_back({index_in(view, "buffer"), size_in(view, "byteOffset"),
                          size_in(view, "byteLength", true), size_in(view, "byteStride")});
    const std::map<std::string, std::size_t> widths{{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                                                    {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
    for (const Json& source : list("accessors")) {
        const auto width = widths.find(text_in(source, "type"));
        if (width == widths.end())
            import_.fail("damaged glTF: accessor {} has no known type", accessors_.size());
        const Json& sparse = property(source, "sparse");
        accessors_.push_back({index_in(source, "bufferView"), index_in(source, "componentType"),
                              size_in(source, "byteOffset"), size_in(source, "count", true), width->second,
                              property(source, "normalized") == true,
                              sparse.is_object() ? &sparse : nullptr});
    }
    for (const Json& mesh : list("meshes")) {
        std::vector<Primitive>& primitives = meshes_.emplace_back();
        for (const Json& source : listed(mesh, "primitives")) {
            primitives.push_back({&source, index_in(source, "mode", Triangles), index_in(source, "indices"),
                                  attributes_of(property(source, "attributes"))});
            for (const Json& target : listed(source, "targets"))
                primitives.back().targets.push_back(attributes_of(target));
        }
    }
}

}  // namespace equilux::gltf
