#include "engine/checkpoint/checkpoint.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <set>

#include <fmt/format.h>

#include "engine/base/error.hpp"
#include "engine/checkpoint/records.hpp"
#include "engine/film/film.hpp"
#include "engine/film/packed_sums.hpp"

namespace equilux {

namespace {

constexpr std::uint64_t counter_limit = 1U << 25;  // 256 MiB

/// Leaves out the tables whose samples `film` holds in every tile.
void write_learning(RecordWriter& records, const LearningRecord& learning, const Film& film) {
    const std::vector<LearningRecord::Entry>& learned = learning.learned;
    records.add(ByteWriter()
                    .put(learning.learner_digest, learning.origin, learned.size(), learning.totals.size())
                    .bytes);
    const std::vector<Film::TileState> tiles =
        learned.empty() ? std::vector<Film::TileState>{} : film.tile_states();
    for (std::size_t i = 0; i < learned.size(); ++i) {
        const auto& [first_use, table] = learned[i];
        const auto has_served = [&](const Film::TileState& tile) {
            const SampleRange use{learned[i].first_use, learned[i + 1].first_use};
            return tile.samples.count_within(use) == use.count();
        };
        ByteWriter entry;
        entry.put(first_use);
        if (table && (i + 1 == learned.size() || !std::ranges::all_of(tiles, has_served)))
            entry.put(table->counters, table->rows);
        records.add_long(entry.bytes);
    }
    if (!learning.totals.empty()) records.add_long(pack_counters(learning.totals));
}

LearningRecord read_learning(RecordReader& records) {
    LearningRecord learning;
    std::uint64_t tables = 0, counters = 0;
    records.next().get(learning.learner_digest, learning.origin, tables, counters);
    if (learning.origin > spp_limit || counters > counter_limit)
        throw MalformedBytes("its record of learning is absurd");
    for (; tables > 0; --tables) {
        const std::string bytes = records.next_long();
        ByteReader reader(bytes);
        LearningRecord::Entry& entry = learning.learned.emplace_back();
        reader.get(entry.first_use);
        if (reader.at_end() && tables > 1) continue;
        const auto table = std::make_shared<LearnedTable>();
        reader.get(table->counters, table->rows);
        entry.table = table;
    }
    if (counters > 0) {
        const std::string packed = records.next_long();
        learning.totals.resize(counters);
        add_packed_counters(packed, learning.totals);
    }
    return learning;
}

constexpr std::string_view magic = "EQLXCKPT";
constexpr std::uint32_t newest_version = 3;
static_assert(tile_side == 32 && sizeof(SampleRange) == 8 && sizeof(Lighting) == 4 &&
                  sizeof(SpanCounts) == 24 && sizeof(TileNoise) == 16,
              "the format says so");

std::string encode(const CheckpointHeader& header) {
    const PictureIdentity& identity = header.identity;
    ByteWriter writer;
    writer.put(header.size.width, header.size.height, header.channels, header.unit_exponent, header.display,
               identity.seed, identity.max_depth, identity.lighting, header.sources, header.release);
    for (const auto& [name, digest] : identity.parts) writer.put(name, digest);
    return std::move(writer.bytes);
}

CheckpointHeader decode(ByteReader reader, std::uint32_t version) {
    CheckpointHeader header{version};
    PictureIdentity& identity = header.identity;
    reader.get(header.size.width, header.size.height, header.channels, header.unit_exponent);
    version == 1 ? reader.get(header.capped_samples) : reader.get(header.display);
    reader.get(identity.seed, identity.max_depth, identity.lighting);
    if (version >= 3) reader.get(header.sources, header.release);
    while (!reader.at_end()) {
        const auto name = reader.take<std::string>();
        const auto printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
        if (!std::ranges::all_of(name, printable)) throw MalformedBytes("a part's name is not text");
        reader.get(identity.parts[name]);
    }
    if (header.unit_exponent < -1024 || header.unit_exponent > 1024)
        throw MalformedBytes("its unit is absurd");
    if (!std::isfinite(header.display.brightness) || header.display.brightness < 0)
        throw MalformedBytes("its exposure is absurd");
    return header;
}

void require_same_picture(const CheckpointHeader& saved, const PictureIdentity& identity, const Film& film) {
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

    if (const auto parts = differing_parts(saved.identity, identity); !parts.empty())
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

bool is_sound(const Film::TileRecord& tile, int channels) {
    const auto& [noise, baseline] = tile.meter;
    const std::uint32_t count = tile.samples.count();
    return noise.samples <= count && (noise.samples > 0 || (!noise.known() && baseline.empty())) &&
           std::isfinite(noise.mean_square + noise.worst_square + noise.segments) &&
           (baseline.empty() ||
            (baseline.size() == baseline_size(channels) && count < noise.next_boundary()));
}

void read_tiles(RecordReader& records, const CheckpointHeader& header, Film& film) {
    std::vector<std::uint64_t> sums(film.values_per_tile());
    for (std::uint32_t tile = 0; tile < film.grid().count(); ++tile) {
        ByteReader record = records.next();
        Film::TileRecord saved{.counts = {.capped = tile == 0 ? header.capped_samples : 0}};
        RangeSet& samples = saved.samples;
        for (const SampleRange range : record.take<std::vector<SampleRange>>()) {
            const bool follows = samples.ranges().empty() || range.first > samples.ranges().back().end;
            if (!follows || range.first >= range.end || range.end > spp_limit)
                throw MalformedBytes("a tile's samples are out of order");
            samples.add(range);
        }
        get_sums(record, sums);
        if (header.version > 1) record.get(saved.counts, saved.meter.noise, saved.meter.baseline);
        if (!is_sound(saved, film.channels())) throw MalformedBytes("a tile's noise is absurd");
        if (!record.at_end()) throw MalformedBytes("a record is too long");
        if (const int shift = header.unit_exponent - film.unit_exponent(); shift != 0) {
            // Only colour scales with the lights.
            change_unit(std::span(sums).first(3 * tile_pixels), shift);
        }
        film.restore_tile(tile, std::move(saved), sums);
    }
}

}  // namespace

void save_checkpoint(const std::filesystem::path& path, const PictureIdentity& identity, const Film& film,
                     SceneSources sources) {
    RecordWriter records(path, std::string(magic) + ByteWriter().put(newest_version).bytes);
    const Film::Metering metering = film.metering();
    records.add(encode({.size = film.grid(),
                        .channels = film.channels(),
                        .unit_exponent = film.unit_exponent(),
                        .display = metering.display,
                        .identity = identity,
                        .sources = sources,
                        .release = EQUILUX_VERSION}));
    {
        auto [lock, learning] = film.learning();
        write_learning(records, learning, film);
        // Unfinished totals must match the tiles, so training waits for these to be written.
        if (learning.totals.empty()) lock.unlock();
        std::vector<std::uint64_t> sums(film.values_per_tile());
        ByteWriter record;
        for (std::uint32_t index = 0; index < film.grid().count(); ++index) {
            Film::TileRecord tile = film.copy_tile(index, sums);
            if (!metering.saved) tile.meter.baseline.clear();
            record.bytes.clear();
            record.put(tile.samples.ranges());
            put_sums(record, sums);
            records.add(record.put(tile.counts, tile.meter.noise, tile.meter.baseline).bytes);
        }
    }
    records.commit();
}

std::set<std::string> differing_parts(const PictureIdentity& one, const PictureIdentity& other) {
    std::vector<std::pair<std::string, std::uint64_t>> unmatched;
    std::ranges::set_symmetric_difference(one.parts, other.parts, std::back_inserter(unmatched));
    std::set<std::string> parts;
    for (const auto& part : unmatched) parts.insert(part.first);
    parts.erase(exact_part);
    return parts;
}

CheckpointHeader read_checkpoint(std::istream& file, PictureIdentity identity, Film& film,
                                 const PartExcuse& is_excused, bool takes_depth) {
    std::string start(magic.size(), '\0');
    file.read(start.data(), std::ssize(start));
    if (start != magic) throw InputError("it is not a checkpoint, or its start is damaged");
    try {
        RecordReader records(file);
        const auto version = records.number<std::uint32_t>();
        if (version < 1 || version > newest_version) {
            throw InputError(
                fmt::format("it has version {} and this release reads up to {}: it is newer, or damaged",
                            version, newest_version));
        }
        CheckpointHeader header = decode(records.next(), version);
        for (const std::string& part : differing_parts(header.identity, identity)) {
            if (!is_excused || !is_excused(header, part)) continue;
            identity.parts.erase(part);
            if (header.identity.parts.contains(part)) identity.parts[part] = header.identity.parts.at(part);
        }
        if (takes_depth) identity.max_depth = std::min<std::uint32_t>(header.identity.max_depth, depth_limit);
        require_same_picture(header, identity, film);
        if (version > 1) film.learning().second = read_learning(records);
        film.meter_noise({header.display});
        read_tiles(records, header, film);
        if (file.peek() != std::istream::traits_type::eof()) throw MalformedBytes("it goes on past its end");
        return header;
    } catch (const MalformedBytes& damage) {
        throw InputError(fmt::format("it is damaged: {}", damage.what()));
    }
}

}  // namespace equilux
