#include "engine/checkpoint/checkpoint.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <set>

#include <fmt/format.h>
#include <xxhash.h>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/film/packed_sums.hpp"

namespace equilux {

namespace {

constexpr std::string_view magic = "EQLXCKPT";
constexpr std::uint32_t version = 1;
constexpr std::uint32_t record_limit = 1U << 24;
constexpr std::size_t write_size = 1U << 20;
static_assert(tile_side == 32 && sizeof(SampleRange) == 8 && sizeof(Lighting) == 4, "the format says so");

struct Header {
    TileGrid size;
    std::int32_t channels = 0;
    std::int32_t unit_exponent = 0;
    std::uint64_t capped_samples = 0;
    PictureIdentity identity;
};

std::string encode(const Header& header) {
    const PictureIdentity& identity = header.identity;
    ByteWriter writer;
    writer.put(header.size.width, header.size.height, header.channels, header.unit_exponent,
               header.capped_samples, identity.seed, identity.max_depth, identity.lighting);
    for (const auto& [name, digest] : identity.parts) writer.put(name, digest);
    return std::move(writer.bytes);
}

Header decode(ByteReader reader) {
    Header header;
    PictureIdentity& identity = header.identity;
    reader.get(header.size.width, header.size.height, header.channels, header.unit_exponent,
               header.capped_samples, identity.seed, identity.max_depth, identity.lighting);
    while (!reader.at_end()) {
        const auto name = reader.take<std::string>();
        const auto printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
        if (!std::ranges::all_of(name, printable)) throw MalformedBytes("a part's name is not text");
        reader.get(identity.parts[name]);
    }
    if (header.unit_exponent < -1024 || header.unit_exponent > 1024)
        throw MalformedBytes("its unit is absurd");
    return header;
}

/// Each record's checksum is seeded with the one before, so that none can be moved or come from another file.
class RecordReader {
public:
    explicit RecordReader(std::istream& file) : file_(file) {}

    ByteReader next() {
        const auto length = number<std::uint32_t>();
        if (length > record_limit) throw MalformedBytes("a record is over the limit of 16 MiB");
        record_.resize(length);
        fill(record_.data(), length);
        checksum_ = XXH3_64bits_withSeed(record_.data(), length, checksum_);
        if (number<std::uint64_t>() != checksum_) throw MalformedBytes("a checksum is wrong");
        return ByteReader(record_);
    }

    template <typename Number>
    Number number() {
        Number value = 0;
        fill(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

private:
    void fill(char* bytes, std::streamsize count) {
        if (!file_.read(bytes, count)) throw MalformedBytes("it is cut short");
    }

    std::istream& file_;
    std::string record_;
    std::uint64_t checksum_ = 0;
};

void require_same_picture(const Header& saved, const PictureIdentity& identity, const Film& film) {
    std::vector<std::string> differences;
    const auto compare = [&](const char* what, const auto& then, const auto& now) {
        if (then != now) differences.push_back(fmt::format("{} was {} and is now {}", what, then, now));
    };
    const auto size = [](TileGrid grid) { return fmt::format("{}x{}", grid.width, grid.height); };
    const auto lighting = [](const PictureIdentity& picture) -> std::string_view {
        return picture.lighting == Lighting::Classic ? "classic" : "physical";
    };
    compare("--size", size(saved.size), size(film.grid()));
    compare("--seed", saved.identity.seed, identity.seed);
    const auto exact = [](const PictureIdentity& picture) -> std::string_view {
        return picture.parts.contains(exact_part) ? "on" : "off";
    };
    compare("--exact", exact(saved.identity), exact(identity));
    compare("--max-depth", saved.identity.max_depth, identity.max_depth);
    compare("--lighting", lighting(saved.identity), lighting(identity));
    compare("the number of channels (3 for colour, 4 with alpha, 10 with albedo and normal)", saved.channels,
            film.channels());

    std::vector<std::pair<std::string, std::uint64_t>> unmatched;
    std::ranges::set_symmetric_difference(saved.identity.parts, identity.parts,
                                          std::back_inserter(unmatched));
    std::set<std::string> parts;
    for (const auto& part : unmatched) parts.insert(part.first);
    parts.erase(exact_part);
    if (!parts.empty())
        differences.push_back(fmt::format("the scene differs in its {}", fmt::join(parts, ", ")));
    if (!differences.empty())
        throw InputError(fmt::format("it holds another picture: {}", fmt::join(differences, "; ")));
}

/// Another release may choose another unit for the same scene.
void change_unit(std::span<std::uint64_t> sums, int shift) {
    for (std::uint64_t& sum : sums) {
        const long double scaled = std::round(std::ldexp(static_cast<long double>(sum), shift));
        if (scaled >= 0x1p64L) throw InputError("its sums are too large for the unit that this release uses");
        sum = static_cast<std::uint64_t>(scaled);
    }
}

void read_tiles(RecordReader& records, const Header& header, Film& film) {
    std::vector<std::uint64_t> sums(film.values_per_tile());
    for (std::uint32_t tile = 0; tile < film.grid().count(); ++tile) {
        ByteReader record = records.next();
        RangeSet samples;
        for (const SampleRange range : record.take<std::vector<SampleRange>>()) {
            const bool follows = samples.ranges().empty() || range.first > samples.ranges().back().end;
            if (!follows || range.first >= range.end || range.end > spp_limit)
                throw MalformedBytes("a tile's samples are out of order");
            samples.add(range);
        }
        get_sums(record, sums);
        if (!record.at_end()) throw MalformedBytes("a record is too long");
        if (const int shift = header.unit_exponent - film.unit_exponent(); shift != 0) {
            // Only colour scales with the lights.
            change_unit(std::span(sums).first(3 * tile_pixels), shift);
        }
        film.restore_tile(tile, std::move(samples), sums);
    }
}

}  // namespace

void save_checkpoint(const std::filesystem::path& path, const PictureIdentity& identity, const Film& film,
                     std::uint64_t capped_samples) {
    AtomicFile file(path);
    ByteWriter pending{};
    pending.bytes = magic;
    pending.put(version);
    std::uint64_t checksum = 0;
    const auto add_record = [&](std::string_view record) {
        checksum = XXH3_64bits_withSeed(record.data(), record.size(), checksum);
        pending.put(static_cast<std::uint32_t>(record.size())).bytes += record;
        pending.put(checksum);
        if (pending.bytes.size() < write_size) return;
        file.write(pending.bytes);
        pending.bytes.clear();
    };
    add_record(encode({film.grid(), film.channels(), film.unit_exponent(), capped_samples, identity}));

    std::vector<std::uint64_t> sums(film.values_per_tile());
    ByteWriter record;
    for (std::uint32_t tile = 0; tile < film.grid().count(); ++tile) {
        record.bytes.clear();
        record.put(film.copy_tile(tile, sums).ranges());
        put_sums(record, sums);
        add_record(record.bytes);
    }
    file.write(pending.bytes);
    file.commit_durably();
}

std::uint64_t read_checkpoint(std::istream& file, const PictureIdentity& identity, Film& film) {
    std::string start(magic.size(), '\0');
    file.read(start.data(), std::ssize(start));
    if (start != magic) throw InputError("it is not a checkpoint, or its start is damaged");
    try {
        RecordReader records(file);
        if (const auto found = records.number<std::uint32_t>(); found != version) {
            throw InputError(
                fmt::format("it has version {} and this release reads version {}: it is newer, or damaged",
                            found, version));
        }
        const Header header = decode(records.next());
        require_same_picture(header, identity, film);
        read_tiles(records, header, film);
        if (file.peek() != std::istream::traits_type::eof()) throw MalformedBytes("it goes on past its end");
        return header.capped_samples;
    } catch (const MalformedBytes& damage) {
        throw InputError(fmt::format("it is damaged: {}", damage.what()));
    }
}

}  // namespace equilux
