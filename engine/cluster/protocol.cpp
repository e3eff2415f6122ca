#include "engine/cluster/protocol.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>
#include <xxhash.h>

#include "engine/backends/opencl/program.hpp"
#include "engine/film/packed_sums.hpp"

namespace equilux {

namespace {

enum class Verdict : std::uint8_t { Good, Refused, WrongInput, Unfit, Failed, Progress, Compiling };

/// The bindings stop compiling when Job or PackedScene gains a member, which must then be sent too.
auto members_but_tables(auto& job) {
    auto& [scene, size, seed, spp, seconds, learner, first_table, exact, learns, adaptation, crop, is_final] =
        job;
    auto& [features, tables, data, exponent, anchor, sphere_count, caster_count, walls, history] = scene;
    return std::tie(size, seed, spp, seconds, exact, crop, features, data, exponent, anchor, sphere_count,
                    caster_count, walls);
}

}  // namespace

ByteWriter good_answer() {
    return ByteWriter().put(Verdict::Good);
}

std::string bad_answer(const std::exception& error) {
    const Verdict verdict = dynamic_cast<const SettingRefused*>(&error) != nullptr ? Verdict::Refused
                            : dynamic_cast<const InputError*>(&error) != nullptr   ? Verdict::WrongInput
                            : dynamic_cast<const WorkerUnfit*>(&error) != nullptr  ? Verdict::Unfit
                                                                                   : Verdict::Failed;
    return ByteWriter().put(verdict, std::string(error.what())).bytes;
}

ByteReader open_answer(const std::string& answer) {
    ByteReader reader(answer);
    const auto verdict = reader.take<Verdict>();
    if (verdict == Verdict::Good) return reader;
    const auto message = reader.take<std::string>();
    if (verdict == Verdict::Refused) throw SettingRefused(message);
    if (verdict == Verdict::WrongInput) throw InputError(message);
    if (verdict == Verdict::Unfit) throw WorkerUnfit(message);
    throw std::runtime_error(message);
}

std::string build_name() {
    // The kernels' text includes kernels/types.h, which lays the tables out.
    ByteWriter build;
    build.put(sizeof(Job), sizeof(Tables), sizeof(Features), sizeof(Lease), sizeof(LeaseResult),
              sizeof(WorkerSetup));
    build.bytes += kernel_text();
    return fmt::format("{} (build {:016x})", EQUILUX_VERSION,
                       XXH3_64bits(build.bytes.data(), build.bytes.size()));
}

std::string progress_notice() {
    return ByteWriter().put(Verdict::Progress).bytes;
}

std::string compiling_notice() {
    return ByteWriter().put(Verdict::Compiling).bytes;
}

void put_job(ByteWriter& writer, const Job& job) {
    std::apply([&](const auto&... members) { writer.put(members...); }, members_but_tables(job));
}

Job take_job(ByteReader& reader) {
    Job job;
    std::apply([&](auto&... members) { reader.get(members...); }, members_but_tables(job));
    return job;
}

std::string encode_tables(const Tables& tables, const Tables& held) {
    ByteWriter writer;
    for (std::size_t index = 0; index < Tables::count; ++index) {
        const Table& table = *tables.all()[index];
        const std::vector<RowRange> changes = table.changes_since(*held.all()[index]);
        writer.put(table.size(), changes);
        for (const auto [first, count] : changes)
            writer.bytes.append(reinterpret_cast<const char*>(table.data() + first), count * sizeof table[0]);
    }
    return std::move(writer.bytes);
}

std::shared_ptr<const Tables> decode_tables(const std::string& bytes, Tables held) {
    ByteReader reader(bytes);
    for (Table* table : held.all()) {
        const auto size = reader.take<std::size_t>();
        if (size != table->size()) table->edit(std::min(size, table->size())).resize(size);
        for (const auto [first, count] : reader.take<std::vector<RowRange>>()) {
            if (first > size || count > size - first) throw MalformedBytes("a change lies outside its table");
            const std::string_view rows = reader.take_bytes(count, sizeof(kernel::float4));
            rows.copy(reinterpret_cast<char*>(table->edit(RowRange{first, count}).data()), rows.size());
        }
    }
    return std::make_shared<const Tables>(std::move(held));
}

std::string encode_result(const LeaseResult& result, double waited) {
    ByteWriter writer = good_answer();
    writer.bytes.reserve(result.sums.size_bytes());
    writer.put(std::vector(result.counts.begin(), result.counts.end()), result.sums.size());
    put_sums(writer, result.sums);
    writer.put(result.counters.empty() ? std::string() : pack_counters(result.counters), waited,
               result.wants_preparing);
    return std::move(writer.bytes);
}

LeaseResult decode_result(const std::string& answer, ResultStorage& storage, double seconds) {
    ByteReader reader = open_answer(answer);
    reader.get(storage.counts);
    storage.sums.resize(reader.take<std::size_t>());
    get_sums(reader, storage.sums);
    reader.take<std::string>().swap(storage.packed_counters);  // which frees the last lease's
    return {.sums = storage.sums,
            .counts = storage.counts,
            .packed_counters = storage.packed_counters,
            .transit_seconds = std::max(0.0, seconds - reader.take<double>()),
            .wants_preparing = reader.take<bool>()};
}

}  // namespace equilux
