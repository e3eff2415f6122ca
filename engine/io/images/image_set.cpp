#include "engine/io/images/image_set.hpp"

#include <xxhash.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/scene/tile_files.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

using Outcome = DecodedImage::Outcome;

constexpr std::int64_t most_words = std::int64_t{1} << 32U, many_words = 1 << 22;

/// Calls `use` with the encoded bytes. A file is read each time, so that no more than a few are ever held.
auto with_bytes(const ImageSource& source, const auto& use) {
    return source.path ? use(read_input(*source.path)) : use(source.bytes);
}

/// None, unless its name stands for tiles.
std::map<int, ImageSource> tiles_of(const ImageSource& source) {
    std::map<int, ImageSource> tiles;
    if (!source.path) return tiles;
    for (const auto& [udim, file] : tile_files(*source.path)) tiles[udim] = {file.filename().string(), file};
    return tiles;
}

/// An image takes twice its size while it is decoded, so this holds decoders back when too many would be at
/// work for the peak to stay near the images' total. All amounts are in words.
class MemoryGate {
public:
    explicit MemoryGate(std::int64_t total) : limit_(std::max(total + total / 4, std::int64_t{32} << 20U)) {}

    void enter(std::int64_t words) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return working_ == 0 || held_ + 2 * words <= limit_; });
        held_ += 2 * words;
        ++working_;
    }

    void leave(std::int64_t words) {
        const std::lock_guard lock(mutex_);
        held_ -= words;
        --working_;
        changed_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::int64_t limit_;
    std::int64_t held_ = 0;
    int working_ = 0;
};

}  // namespace

ImageSet::Entry& ImageSet::entry_for(const ImageSource& source) {
    Entry*& known = by_source_[{source.path.value_or(""), source.bytes.data(), source.bytes.size()}];
    if (known != nullptr) return *known;
    known = with_bytes(source, [&](std::string_view bytes) {
        const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
        const auto [entry, is_new] = by_content_.try_emplace({hash.low64, hash.high64}, Entry{source});
        if (!is_new) return &entry->second;
        const ImageSize size = claimed_size(bytes);
        if (std::max(size.width, size.height) > texture_side_limit) {
            import_.fail("texture {} is {}x{}, and the limit is {} pixels a side", source.name, size.width,
                         size.height, texture_side_limit);
        }
        if (can_hold(bytes, size)) entry->second.size = size;
        words_ += entry->second.size.words();
        if (words_ >= most_words) import_.fail("its textures are over the limit of 16 GiB in all");
        return &entry->second;
    });
    return *known;
}

void ImageSet::check_memory(std::int64_t words) const {
    if (const std::uint64_t bytes = 4 * words; words > many_words && bytes > os::available_memory()) {
        import_.fail("its textures need {} MiB, and only {} MiB of memory is available", bytes >> 20U,
                     os::available_memory() >> 20U);
    }
}

void ImageSet::decode(std::span<Entry* const> entries) const {
    std::int64_t total = 0;
    for (const Entry* entry : entries) total += entry->size.words();
    check_memory(total);
    MemoryGate gate(total);
    visit_in_parallel(entries.size(), entries.size(), [&](std::size_t index) {
        Entry& entry = *entries[index];
        entry.decoded = with_bytes(entry.source, [&](std::string_view bytes) {
            gate.enter(entry.size.words());
            DecodedImage decoded = decode_image(bytes);
            gate.leave(entry.size.words());
            return decoded;
        });
    });
    // Each thread's heap would otherwise keep its decoder's freed buffers.
    if (total > many_words) os::trim_heap();
}

void ImageSet::decode_ahead(std::span<const ImageSource> sources) {
    std::set<Entry*> waiting;
    const auto wait_for = [&](const ImageSource& source) {
        if (Entry& entry = entry_for(source); !entry.decoded) waiting.insert(&entry);
    };
    for (const ImageSource& source : sources) {
        const std::map<int, ImageSource> tiles = tiles_of(source);
        if (tiles.empty()) wait_for(source);
        for (const auto& [udim, tile] : tiles) wait_for(tile);
    }
    std::vector<Entry*> largest_first(waiting.begin(), waiting.end());
    std::ranges::sort(largest_first, std::greater{}, [](const Entry* entry) { return entry->size.words(); });
    decode(largest_first);
}

ImageSet::Entry* ImageSet::decoded_entry(const ImageSource& source) {
    Entry* const entry = &entry_for(source);
    if (!entry->decoded) decode({&entry, 1});
    switch (entry->decoded->outcome) {
        case Outcome::Unreadable:
            import_.warn("texture {} is left out: {}", source.name, entry->decoded->cause);
            return nullptr;
        case Outcome::TooLarge:
            import_.fail("texture {} is too large: it has {} million pixels, and the limit is 268 million",
                         source.name, entry->size.pixels() / 1'000'000);
        case Outcome::OutOfMemory:
            import_.fail("there is not enough memory for texture {}, which needs {} MiB while it is decoded",
                         source.name, (8 * entry->size.words()) >> 20U);
        case Outcome::Decoded:
            break;
    }
    return entry;
}

int ImageSet::add_tiles(const std::map<int, ImageSource>& tiles, SharedList<TextureImage>& images) {
    // Tiles with the same bytes are decoded once, but each has its own place in the set.
    std::map<Entry*, std::vector<int>> uses;
    std::int64_t repeated_words = 0;
    for (const auto& [udim, source] : tiles) {
        Entry* const entry = decoded_entry(source);
        if (entry == nullptr) continue;
        if (uses.contains(entry)) repeated_words += entry->size.words();
        uses[entry].push_back(udim);
    }
    if (uses.empty()) return -1;
    check_memory(repeated_words);
    std::map<int, TextureImage> parts;
    for (const auto& [entry, numbers] : uses) {
        TextureImage& first = parts[numbers[0]];
        if (entry->place >= 0) {
            first = images[entry->place];
        } else {
            first = std::move(entry->decoded->image);
            entry->decoded.reset();
        }
        for (const int udim : std::span(numbers).subspan(1)) parts[udim] = first;
    }
    images.push_back(tiled_image(std::move(parts)));
    return static_cast<int>(images.size()) - 1;
}

int ImageSet::add(const ImageSource& source, SharedList<TextureImage>& images) {
    if (!source.path && source.bytes.empty()) {
        import_.warn("texture {} is left out: the file is missing", source.name);
        return -1;
    }
    if (source.path && places_of_sets_.contains(*source.path)) return places_of_sets_.at(*source.path);
    if (const std::map<int, ImageSource> tiles = tiles_of(source); !tiles.empty()) {
        decode_ahead({&source, 1});
        return places_of_sets_[*source.path] = add_tiles(tiles, images);
    }
    Entry* const entry = decoded_entry(source);
    if (entry == nullptr) return -1;
    if (entry->place < 0) {
        entry->place = static_cast<int>(images.size());
        images.push_back(std::move(entry->decoded->image));
    }
    return entry->place;
}

TextureImage load_texture_image(const std::filesystem::path& path) {
    std::vector<std::string> warnings;
    Import import(path, warnings);
    if (std::error_code absent; std::filesystem::is_other(path, absent))
        import.fail("expected an ordinary file, not a pipe or a device");
    SharedList<TextureImage> images;
    ImageSet(import).add({path.filename().string(), path}, images);
    if (warnings.empty()) return std::move(images.edit(0));
    constexpr std::string_view consequence = " is left out";
    std::string cause = import.first_warning();
    if (const std::size_t at = cause.find(consequence); at != std::string::npos)
        cause.replace(at, consequence.size(), " cannot be read");
    import.fail("{}", cause);
}

}  // namespace equilux
