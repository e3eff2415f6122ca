#include "engine/checkpoint/saved_learning.hpp"

#include <algorithm>

#include "engine/film/packed_sums.hpp"

namespace equilux {

namespace {

constexpr std::uint64_t counter_limit = 1U << 25;  // 256 MiB

}  // namespace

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

}  // namespace equilux
