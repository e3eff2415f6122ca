#include <algorithm>
#include <array>

#include "engine/io/fbx/fbx_materials.hpp"
#include "engine/io/uri.hpp"

namespace equilux::fbx {

namespace {

/// A texture spells one of them with a capital, and a video without.
std::array<std::string_view, 3> file_names(const Object& object) {
    return {object.child("RelativeFilename").value().text, object.child("FileName").value().text,
            object.child("Filename").value().text};
}

bool names_a_file(const Object& object) {
    return std::ranges::any_of(file_names(object), [](std::string_view name) { return !name.empty(); });
}

const Object* first_texture_within(const Object& texture) {
    for (const auto& [object, property] : texture.sources) {
        if (object->kind() == "Texture" || object->kind() == "LayeredTexture") return object;
    }
    return nullptr;
}

Transform scaling(Vec3 factors) {
    return {{factors.x, 0, 0}, {0, factors.y, 0}, {0, 0, 1}, {}};
}

Transform about(Vec3 pivot, const Transform& transform) {
    return Transform{.origin = pivot} * transform * Transform{.origin = pivot * -1};
}

Transform placement_of(const Object& texture, bool is_from_blender) {
    // Older exporters have records in place of the properties.
    const auto stated = [&](std::string_view property, std::string_view record, Vec3 usual) {
        const Record& older = texture.child(record);
        return texture.states(property) || older.values.size() < 2
                   ? texture.vector(property, usual)
                   : Vec3{older.value(0).number, older.value(1).number, usual.z};
    };
    Vec3 scale = stated("Scaling", "ModelUVScaling", {1, 1, 1}), rotation = texture.vector("Rotation");
    if (is_from_blender) {
        // It writes the reciprocal of its Mapping node's scale, and the opposite of its angles, in radians.
        scale = {scale.x == 0 ? 1 : 1 / scale.x, scale.y == 0 ? 1 : 1 / scale.y, 1};
        rotation = rotation * -degrees(1);
    }
    const Transform swap{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {}};
    return Transform{.origin = stated("Translation", "ModelUVTranslation", {})} *
           about(texture.vector("TextureRotationPivot"), Placement{.rotation = rotation}.transform()) *
           about(texture.vector("TextureScalingPivot"), scaling(scale)) *
           (texture.number("UVSwap", 0) != 0 ? swap : Transform{});
}

}  // namespace

Textures::Textures(const Document& document) : document_(document) {
    // An image that several videos name is held by only one of them.
    for (const Object& object : document.objects()) {
        if (object.kind() != "Video" || object.child("Content").value().text.empty()) continue;
        for (const std::string_view name : file_names(object)) {
            if (!name.empty()) videos_with_content_.emplace(name, &object);
        }
    }
}

std::string_view Textures::content_of(const Object& video) {
    const Record& content = video.child("Content");
    if (!document_.file().is_text()) return content.value().text;
    const auto [entry, is_new] = decoded_.try_emplace(&video);
    for (std::size_t i = 0; is_new && i < content.values.size(); ++i)
        entry->second += decode_base64(content.values[i].text).value_or("");
    return entry->second;
}

ImageSource Textures::image_of(const Object& texture) {
    std::vector<const Object*> holders = texture.inputs("Video");
    holders.insert(holders.begin(), &texture);
    std::vector<std::string> names;
    const Object* embedded = nullptr;
    for (const Object* holder : holders) {
        for (const std::string_view name : file_names(*holder)) {
            if (!name.empty()) names.push_back(plain_text(name, document_.file()));
            if (embedded == nullptr && videos_with_content_.contains(name))
                embedded = videos_with_content_.at(name);
        }
        if (!holder->child("Content").value().text.empty()) embedded = holder;
    }
    ImageSource image{names.empty() ? texture.name : names.front()};
    if (embedded != nullptr) image.bytes = content_of(*embedded);
    for (std::size_t i = 0; i < names.size() && image.bytes.empty() && !image.path; ++i)
        image.path = find_uri(document_.import(), names[i]);
    return image;
}

StatedMap Textures::map_of(const Object& texture, const std::string& material) {
    const auto warn = [&](const char* cause) {
        document_.import().warn_about("material", material, 0, cause);
    };
    const Object* file = &texture;
    constexpr int deepest = 16;
    for (int depth = 0; file != nullptr && !names_a_file(*file) && file->inputs("Video").empty(); ++depth)
        file = depth < deepest ? first_texture_within(*file) : nullptr;
    if (file == nullptr) {
        warn("procedural textures are left out");
        return {};
    }
    if (file != &texture && texture.inputs("Texture").size() != 1)
        warn("a layered or filtered texture shows only its first image");
    if (file->number("CurrentMappingType", 0) != 0 && file->number("CurrentMappingType", 0) != 6)
        warn("a projected texture is placed by the texture coordinates instead");
    StatedMap map{image_of(*file)};
    map.set_transform(placement_of(*file, document_.is_from_recent_blender()));
    map.texture.wrap_u = file->number("WrapModeU", 0) != 0 ? Wrap::Clamp : Wrap::Repeat;
    map.texture.wrap_v = file->number("WrapModeV", 0) != 0 ? Wrap::Clamp : Wrap::Repeat;
    if (file->text("UVSet") != "default") map.uv_set = plain_text(file->text("UVSet"), document_.file());
    return map;
}

}  // namespace equilux::fbx
