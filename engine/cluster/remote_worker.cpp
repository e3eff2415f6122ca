#include "engine/cluster/remote_worker.hpp"

#include <map>
#include <mutex>

#include "engine/cluster/learned_tables.hpp"
#include "engine/cluster/protocol.hpp"

namespace equilux {

namespace {

/// Encodes the changes to a scene's tables once, and sends them once to each rank, however many devices ask.
class TableSender {
public:
    explicit TableSender(Network& network) : network_(network) {}

    /// Returns how many sets of tables that rank has been sent, these being the last.
    std::uint64_t send(int rank, const std::shared_ptr<const Tables>& tables) {
        const std::scoped_lock lock(mutex_);
        Sent& sent = ranks_[rank];
        if (sent.tables == tables) return sent.count;
        Network::Parcel parcel =
            encoded_ == tables && encoded_since_.lock() == sent.tables ? parcel_.lock() : nullptr;
        if (!parcel) parcel = Network::wrap(encode_tables(*tables, *sent.tables));
        encoded_since_ = sent.tables;
        network_.send(rank, SceneTables, parcel);
        parcel_ = parcel;
        sent.tables = encoded_ = tables;
        return ++sent.count;
    }

private:
    static std::shared_ptr<const Tables> nothing() {
        static const auto none = std::make_shared<const Tables>();
        return none;
    }

    struct Sent {
        std::shared_ptr<const Tables> tables = nothing();
        std::uint64_t count = 0;
    };

    Network& network_;
    std::mutex mutex_;
    std::map<int, Sent> ranks_;
    std::shared_ptr<const Tables> encoded_;
    std::weak_ptr<const Tables> encoded_since_;
    std::weak_ptr<const std::string> parcel_;  // freed when the last rank has it
};

class RemoteWorker final : public Worker {
public:
    RemoteWorker(Network& network, RemoteDevice device, std::shared_ptr<TableSender> tables,
                 std::shared_ptr<LearnedTableSender> learned)
        : network_(network),
          device_(std::move(device)),
          tables_(std::move(tables)),
          learned_(std::move(learned)) {}

    WorkerInfo info() const override { return device_.info; }

    WorkerSetup prepare(const Job& job, const WorkerSettings& settings) override {
        ByteWriter call;
        put_job(call.put(Call::Prepare, settings, tables_->send(device_.rank, job.scene.tables)), job);
        call.put(learned_->send(device_.rank, job.first_table));
        auto setup = open_answer(ask(call)).take<WorkerSetup>();
        setup.traits.latency += std::min(round_trip(), round_trip());
        setup.traits.remote = true;
        return setup;
    }

    void submit(const Lease& lease) override {
        tell(ByteWriter().put(Call::Submit, lease.id, lease.epoch, lease.spans, lease.samples, lease.trains,
                              lease.sheet, learned_->send(device_.rank, lease.table)));
    }

    /// The rank could send results unasked, but would then be blocked in its driver when the next lease came.
    LeaseResult collect() override {
        const auto start = Network::Clock::now();
        const std::string answer = ask(ByteWriter().put(Call::Collect));
        return decode_result(answer, result_, seconds_since(start));
    }

private:
    void tell(const ByteWriter& call) {
        network_.send(device_.rank, FirstDevice + device_.index, call.bytes);
    }

    std::string ask(const ByteWriter& call) {
        tell(call);
        for (;;) {
            std::string answer = network_.receive(device_.rank, FirstDevice + device_.index);
            if (answer == progress_notice()) {
                events.on_progress();
            } else if (answer == compiling_notice()) {
                events.on_compiling();
            } else {
                return answer;
            }
        }
    }

    double round_trip() {
        const auto start = Network::Clock::now();
        ask(ByteWriter().put(Call::Ping));
        return seconds_since(start);
    }

    Network& network_;
    RemoteDevice device_;
    std::shared_ptr<TableSender> tables_;
    std::shared_ptr<LearnedTableSender> learned_;
    ResultStorage result_;
};

}  // namespace

std::vector<std::unique_ptr<Worker>> make_remote_workers(Network& network,
                                                         const std::vector<RemoteDevice>& devices) {
    const auto tables = std::make_shared<TableSender>(network);
    const auto learned = std::make_shared<LearnedTableSender>(network);
    std::vector<std::unique_ptr<Worker>> workers;
    workers.reserve(devices.size());
    for (const RemoteDevice& device : devices)
        workers.push_back(std::make_unique<RemoteWorker>(network, device, tables, learned));
    return workers;
}

}  // namespace equilux
