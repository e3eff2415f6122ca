#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/io/images/image_decoder.hpp"
#include "engine/io/import.hpp"

namespace equilux {

/// An encoded image: a file, or bytes that outlive the ImageSet. With neither, it is missing. The path
/// may stand for a set of tiles: see tile_files().
struct ImageSource {
    std::string name;  ///< For messages.
    std::optional<std::filesystem::path> path;
    std::string_view bytes;
};

/// Decodes a model's images, and stores those with the same bytes once.
class ImageSet {
public:
    explicit ImageSet(Import& import) : import_(import) {}

    /// Decodes in parallel what add() is likely to be asked for.
    void decode_ahead(std::span<const ImageSource> sources);

    /// The image's place in `images`, which must be the same list at each call. If it is missing or
    /// unreadable there is a warning, and the place is -1. Throws InputError if it is too large.
    int add(const ImageSource& source, SharedList<TextureImage>& images);

private:
    struct Entry {
        ImageSource source;
        ImageSize size;  ///< Zero if the header is not to be believed.
        std::optional<DecodedImage> decoded;
        int place = -1;
    };

    Entry& entry_for(const ImageSource& source);
    void decode(std::span<Entry* const> entries) const;
    void check_memory(std::int64_t words) const;
    /// Null, after a warning, if it is unreadable.
    Entry* decoded_entry(const ImageSource& source);
    int add_tiles(const std::map<int, ImageSource>& tiles, SharedList<TextureImage>& images);

    Import& import_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, Entry> by_content_;
    std::map<std::tuple<std::filesystem::path, const char*, std::size_t>, Entry*> by_source_;
    std::map<std::filesystem::path, int> places_of_sets_;
    std::int64_t words_ = 0;
};

/// Reads any image file, or the set of tiles that a name with <UDIM> or <UVTILE> stands for. Throws
/// InputError.
TextureImage load_texture_image(const std::filesystem::path& path);

}  // namespace equilux
