#include "engine/io/import.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>

#include <stb_image.h>

#include "engine/base/files.hpp"

namespace equilux {

namespace fs = std::filesystem;

std::string Import::message(std::string cause) const {
    // Causes quote names from the file and libraries' messages, which may hold line ends or terminal codes.
    std::ranges::replace_if(cause, [](unsigned char letter) { return letter < ' '; }, ' ');
    // A library may quote a whole embedded buffer.
    constexpr std::size_t longest = 1000;
    if (cause.size() > longest) cause.replace(longest, std::string::npos, "...");
    cause.erase(cause.find_last_not_of(' ') + 1);
    return fmt::format("{}: {}", path_.string(), cause);
}

void Import::add_warning(std::string cause) {
    std::string warning = message(std::move(cause));
    if (std::ranges::find(warnings_, warning) == warnings_.end()) warnings_.push_back(std::move(warning));
}

std::optional<fs::path> Import::find(const fs::path& referrer, const std::string& name) {
    std::optional<fs::path> found = find_referenced_file(referrer, name);
    if (found) referenced_files_.push_back(fs::absolute(*found));
    return found;
}

std::optional<TextureImage> Import::decode_texture(std::string_view bytes, std::string_view name) {
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const int size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
    TextureImage image;
    int channels = 0;
    if (stbi_info_from_memory(data, size, &image.width, &image.height, &channels) != 0 &&
        std::max(image.width, image.height) > texture_side_limit) {
        fail("texture {} is {}x{}, and the limit is {} pixels a side", name, image.width, image.height,
             texture_side_limit);
    }
    // stb_image makes up what a file lacks, so a header could cost gigabytes. Nothing packs tighter than a
    // blank 1-bit PNG, at 8256 pixels to the byte.
    const bool plausible = std::int64_t{image.width} * image.height <= std::int64_t{8256} * size;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> texels(
        plausible ? stbi_load_from_memory(data, size, &image.width, &image.height, &channels, 4) : nullptr,
        stbi_image_free);
    if (!texels || image.width < 1 || image.height < 1) {
        warn("texture {} is left out: it is damaged, or not a PNG, JPEG, TGA or BMP image", name);
        return std::nullopt;
    }
    image.texels.resize(static_cast<std::size_t>(image.width) * image.height);
    std::memcpy(image.texels.data(), texels.get(), image.texels.size() * sizeof image.texels[0]);
    return image;
}

std::string read_input(const fs::path& path) try {
    if (fs::is_directory(path)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    return read_file(path);
} catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.code().message()));
}

std::optional<fs::path> find_referenced_file(const fs::path& referrer, std::string name) {
    const fs::path folder = referrer.parent_path();
    const fs::path as_written = folder / name;
    std::ranges::replace(name, '\\', '/');
    for (const fs::path& candidate : {as_written, folder / name, folder / fs::path(name).filename()}) {
        std::error_code unreachable;
        if (fs::is_regular_file(candidate, unreachable)) return candidate;
    }
    return std::nullopt;
}

}  // namespace equilux
