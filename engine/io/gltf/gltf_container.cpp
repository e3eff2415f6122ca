#include "engine/io/gltf/gltf_container.hpp"

#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include <nlohmann/json.hpp>

#include "engine/io/uri.hpp"

namespace equilux {

namespace {

using Json = nlohmann::json;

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

/// Null when it is absent.
Json& member(Json& object, const char* name) {
    thread_local Json absent;
    return object.is_object() && object.contains(name) ? object[name] : absent = nullptr;
}

std::string text_of(const Json& value) {
    return value.is_string() ? value.get<std::string>() : "";
}

int index_of(const Json& value) {
    return value.is_number_integer() && value >= 0 && value <= INT_MAX ? value.get<int>() : -1;
}

std::vector<std::string> texts_of(const Json& list) {
    std::vector<std::string> texts;
    for (const Json& item : list) texts.push_back(text_of(item));
    return texts;
}

/// glTF allows 4.0 for 4, and tinygltf does not.
void write_whole_numbers_as_integers(Json& value) {
    if (value.is_number_float()) {
        const double number = value;
        if (number == std::floor(number) && std::abs(number) <= INT_MAX) value = static_cast<int>(number);
    } else if (value.is_structured()) {
        for (Json& item : value) write_whole_numbers_as_integers(item);
    }
}

void collect_textures(Json& value, std::set<int>& textures) {
    if (!value.is_object()) return;
    for (const auto& [key, item] : value.items()) {
        if (key == "extras" || key == "occlusionTexture") continue;
        if (key.ends_with("Texture")) textures.insert(index_of(member(item, "index")));
        collect_textures(item, textures);
    }
}

/// tinygltf wants a view for all indices. Those that Draco holds are replaced before they are read.
void give_views_to_draco_indices(Json& root) {
    if (!member(root, "accessors").is_array()) return;
    Json& accessors = root["accessors"];
    for (Json& mesh : member(root, "meshes")) {
        for (Json& primitive : member(mesh, "primitives")) {
            const int view = index_of(
                member(member(member(primitive, "extensions"), "KHR_draco_mesh_compression"), "bufferView"));
            const int indices = index_of(member(primitive, "indices"));
            if (view >= 0 && indices >= 0 && std::cmp_less(indices, accessors.size()) &&
                accessors[indices].is_object())
                accessors[indices].emplace("bufferView", view);
        }
    }
}

std::optional<std::string_view> read_buffer(Json& buffer, std::size_t number,
                                            std::optional<std::string_view> binary,
                                            std::deque<std::string>& storage, Import& import) {
    for (const char* compression : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
        if (member(member(member(buffer, "extensions"), compression), "fallback") == true)
            return std::nullopt;
    }
    const std::string uri = text_of(member(buffer, "uri"));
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
    const Json& length = member(buffer, "byteLength");
    if (!length.is_number() || length < 0 || length > bytes.size()) {
        import.fail("damaged, truncated or incomplete glTF: buffer {} has {} bytes, and its byteLength is {}",
                    number, bytes.size(), length.dump());
    }
    return bytes.substr(0, length.get<std::size_t>());
}

}  // namespace

GltfContainer::GltfContainer(Import& import) try {
    const Chunks chunks = split(storage.emplace_back(import.read_data(import.path())), import);
    check_nesting(chunks.json, import);
    Json root = Json::parse(chunks.json);
    if (!chunks.binary) std::string().swap(storage.front());

    const std::string version = text_of(member(member(root, "asset"), "version"));
    if (version.starts_with('1') || member(root, "meshes").is_object())
        import.fail("found glTF 1, expected glTF 2; convert it with gltf-pipeline, or export it again");
    if (!version.empty() && !version.starts_with('2')) import.fail("found glTF {}, expected glTF 2", version);
    const std::vector<std::string> required = texts_of(member(root, "extensionsRequired"));
    check_gltf_extensions(required, texts_of(member(root, "extensionsUsed")), import);
    write_whole_numbers_as_integers(root);

    for (Json& buffer : member(root, "buffers"))
        buffers.push_back(read_buffer(buffer, buffers.size(), chunks.binary, storage, import));
    for (Json& image : member(root, "images")) {
        Image& found = images.emplace_back(
            Image{text_of(member(image, "uri")), {}, index_of(member(image, "bufferView"))});
        if (!found.uri.starts_with("data:")) continue;
        // What is not base 64 is left for the image's decoder to call damaged.
        found.bytes = storage.emplace_back(decode_data_uri(found.uri).value_or("?"));
        std::string().swap(found.uri);
    }
    for (Json& material : member(root, "materials")) collect_textures(material, material_textures);
    give_views_to_draco_indices(root);
    if (!member(root, "animations").empty()) {
        animation_json = Json{{"animations", std::move(root["animations"])},
                              {"materials", member(root, "materials")},
                              {"extensions", member(root, "extensions")}}
                             .dump();
    }
    root.erase("animations");
    // tinygltf complains of a skin without these, though they are optional.
    for (Json& skin : member(root, "skins")) {
        if (skin.is_object()) skin.emplace("inverseBindMatrices", -1);
    }
    root.erase("buffers");
    root.erase("images");
    json = root.dump();
} catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    import.fail("damaged, truncated or incomplete glTF: {}", cause.substr(cause.find(' ') + 1));
}

}  // namespace equilux
