#include "engine/io/images/image_set.hpp"

#include <xxhash.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

using Outcome = DecodedImage::Outcome;

/// Calls `use` with the encoded bytes. A file is read each time, so that no more than a few are ever held.
auto with_bytes(const ImageSource& source, const auto& use) {
    return source.path ? use(read_input(*source.path)) : use(source.bytes);
}

/// An image takes twice its size while it is decoded, so this holds decoders back when too many would be at
/// work for the peak to stay near the images' total. All amounts are in pixels.
class MemoryGate {
public:
    explicit MemoryGate(std::int64_t total) : limit_(std::max(total + total / 4, std::int64_t{32} << 20U)) {}

    void enter(std::int64_t pixels) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return working_ == 0 || held_ + 2 * pixels <= limit_; });
        held_ += 2 * pixels;
        ++working_;
    }

    void leave(std::int64_t pixels) {
        const std::lock_guard lock(mutex_);
        held_ -= pixels;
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
        if (can_hold(bytes, size)) entry->second.pixels = size.pixels();
        pixels_ += entry->second.pixels;
        if (pixels_ >= std::int64_t{1} << 32U)
            import_.fail("its textures are over the limit of 2^32 texels in all");
        return &entry->second;
    });
    return *known;
}

void ImageSet::decode(std::span<Entry* const> entries) const {
    std::int64_t total = 0;
    for (const Entry* entry : entries) total += entry->pixels;
    constexpr std::int64_t large = 1 << 22;
    if (const std::uint64_t bytes = 4 * total; total > large && bytes > os::available_memory()) {
        import_.fail("its textures need {} MiB, and only {} MiB of memory is available", bytes >> 20U,
                     os::available_memory() >> 20U);
    }
    MemoryGate gate(total);
    visit_in_parallel(entries.size(), entries.size(), [&](std::size_t index) {
        Entry& entry = *entries[index];
        entry.decoded = with_bytes(entry.source, [&](std::string_view bytes) {
            gate.enter(entry.pixels);
            DecodedImage decoded = decode_image(bytes);
            gate.leave(entry.pixels);
            return decoded;
        });
    });
    // Each thread's heap would otherwise keep its decoder's freed buffers.
    if (total > large) os::trim_heap();
}

void ImageSet::decode_ahead(std::span<const ImageSource> sources) {
    std::set<Entry*> waiting;
    for (const ImageSource& source : sources) {
        if (Entry& entry = entry_for(source); !entry.decoded) waiting.insert(&entry);
    }
    std::vector<Entry*> largest_first(waiting.begin(), waiting.end());
    std::ranges::sort(largest_first, std::greater{}, &Entry::pixels);
    decode(largest_first);
}

int ImageSet::add(const ImageSource& source, SharedList<TextureImage>& images) {
    if (!source.path && source.bytes.empty()) {
        import_.warn("texture {} is left out: the file is missing", source.name);
        return -1;
    }
    Entry* const entry = &entry_for(source);
    if (!entry->decoded) decode({&entry, 1});
    switch (entry->decoded->outcome) {
        case Outcome::Unreadable:
            import_.warn("texture {} is left out: {}", source.name, entry->decoded->cause);
            return -1;
        case Outcome::TooLarge:
            import_.fail("texture {} is too large: it has {} million pixels, and the limit is 268 million",
                         source.name, entry->pixels / 1'000'000);
        case Outcome::OutOfMemory:
            import_.fail("there is not enough memory for texture {}, which needs {} MiB while it is decoded",
                         source.name, (8 * entry->pixels) >> 20U);
        case Outcome::Decoded:
            break;
    }
    if (entry->place < 0) {
        entry->place = static_cast<int>(images.size());
        images.push_back(std::move(entry->decoded->image));
    }
    return entry->place;
}

}  // namespace equilux
