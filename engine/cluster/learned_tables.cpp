#include "engine/cluster/learned_tables.hpp"

#include "engine/cluster/protocol.hpp"

namespace equilux {

namespace {

// A rank keeps more than rank 0 counts on, for the calls that are still on their way to its devices.
constexpr std::size_t tables_relied_on = 4;
constexpr std::size_t tables_kept = 8;

}  // namespace

std::uint64_t LearnedTableSender::send(int rank, const std::shared_ptr<const LearnedTable>& table) {
    if (!table) return 0;
    const std::scoped_lock lock(mutex_);
    Sent& sent = ranks_[rank];
    for (std::size_t age = 0; age < sent.latest.size(); ++age) {
        if (sent.latest[age].lock() == table) return sent.count - age;
    }
    Network::Parcel parcel = encoded_.lock() == table ? parcel_.lock() : nullptr;
    if (!parcel) parcel = Network::wrap(ByteWriter().put(table->counters, table->rows).bytes);
    network_.send(rank, LearnedTableChannel, parcel);
    encoded_ = table;
    parcel_ = parcel;
    sent.latest.push_front(table);
    if (sent.latest.size() > tables_relied_on) sent.latest.pop_back();
    return ++sent.count;
}

std::shared_ptr<const LearnedTable> LearnedTableReceiver::await(std::uint64_t number) {
    if (number == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    for (; count_ < number; ++count_) {
        const auto table = std::make_shared<LearnedTable>();
        const std::string bytes = network_.receive(0, LearnedTableChannel);
        ByteReader(bytes).get(table->counters, table->rows);
        latest_.push_front(table);
        if (latest_.size() > tables_kept) latest_.pop_back();
    }
    if (count_ - number >= latest_.size())
        throw std::runtime_error("its rank no longer holds the lease's learned table");
    return latest_[count_ - number];
}

}  // namespace equilux
