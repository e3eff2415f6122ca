#include <mutex>
#include <thread>
#include <utility>

#include "engine/cluster/learned_tables.hpp"
#include "engine/cluster/protocol.hpp"
#include "engine/cluster/remote_worker.hpp"

namespace equilux {

namespace {

constexpr double progress_interval_seconds = 0.5;

/// One copy of the scene's tables for all of a rank's devices.
class TableReceiver {
public:
    explicit TableReceiver(Network& network) : network_(network) {}

    std::shared_ptr<const Tables> await(std::uint64_t count) {
        const std::scoped_lock lock(mutex_);
        while (count_ < count) {
            const std::string bytes = network_.receive(0, SceneTables);
            ++count_;
            // Later changes mean nothing without these, so a failure here leaves the rank with no scene.
            if (const auto held = std::exchange(tables_, nullptr)) tables_ = decode_tables(bytes, *held);
        }
        if (count_ != count || !tables_) throw std::runtime_error("its rank no longer holds the scene");
        return tables_;
    }

private:
    Network& network_;
    std::mutex mutex_;
    std::uint64_t count_ = 0;
    std::shared_ptr<const Tables> tables_ = std::make_shared<const Tables>();
};

class DeviceServer {
public:
    DeviceServer(Network& network, int channel, std::unique_ptr<Worker> worker,
                 std::shared_ptr<TableReceiver> tables, std::shared_ptr<LearnedTableReceiver> learned)
        : network_(network),
          channel_(channel),
          worker_(std::move(worker)),
          tables_(std::move(tables)),
          learned_(std::move(learned)) {}

    [[noreturn]] void operator()() {
        auto last_word = Network::Clock::now();
        worker_->events.on_progress = [&] {
            if (seconds_since(last_word) < progress_interval_seconds) return;
            last_word = Network::Clock::now();
            network_.send(0, channel_, progress_notice());
        };
        bool is_compiling = false;
        worker_->events.on_compiling = [&] {
            if (!std::exchange(is_compiling, true)) network_.send(0, channel_, compiling_notice());
        };
        std::string failure;  // of a Submit, kept for the next call that gets an answer
        for (;;) {
            const std::string message = network_.receive(0, channel_);
            ByteReader arguments(message);
            const auto call = arguments.take<Call>();
            std::string answer = std::exchange(failure, {});
            is_compiling = false;
            try {
                if (answer.empty()) answer = make(call, arguments);
            } catch (const std::exception& error) {
                answer = bad_answer(error);
            }
            if (call == Call::Submit) {
                failure = std::move(answer);
            } else {
                network_.send(0, channel_, std::move(answer));
                last_word = Network::Clock::now();
            }
        }
    }

private:
    std::string make(Call call, ByteReader& arguments) {
        switch (call) {
            case Call::Prepare: {
                const auto settings = arguments.take<WorkerSettings>();
                const auto tables = tables_->await(arguments.take<std::uint64_t>());
                Job job = take_job(arguments);
                job.scene.tables = tables;
                job.first_table = learned_->await(arguments.take<std::uint64_t>());
                return good_answer().put(worker_->prepare(job, settings)).bytes;
            }
            case Call::Submit: {
                Lease lease;
                arguments.get(lease.id, lease.epoch, lease.spans, lease.samples, lease.trains, lease.sheet);
                lease.table = learned_->await(arguments.take<std::uint64_t>());
                worker_->submit(lease);
                return {};
            }
            case Call::Collect: {
                const auto start = Network::Clock::now();
                const LeaseResult result = worker_->collect();
                return encode_result(result, seconds_since(start));
            }
            case Call::Ping:
                break;
        }
        return good_answer().bytes;
    }

    Network& network_;
    int channel_;
    std::unique_ptr<Worker> worker_;
    std::shared_ptr<TableReceiver> tables_;
    std::shared_ptr<LearnedTableReceiver> learned_;
};

}  // namespace

void serve_devices(Network& network, std::vector<std::unique_ptr<Worker>> workers) {
    const auto tables = std::make_shared<TableReceiver>(network);
    const auto learned = std::make_shared<LearnedTableReceiver>(network);
    int channel = FirstDevice;
    for (std::unique_ptr<Worker>& worker : workers)
        std::thread(DeviceServer(network, channel++, std::move(worker), tables, learned)).detach();
}

}  // namespace equilux
