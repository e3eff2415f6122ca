#include "engine/cluster/network.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace equilux {

namespace {

using namespace std::chrono_literals;

/// MPI counts in an int, and a scene can be larger than 2 GiB, so messages are counted in blocks.
constexpr int block_size = 64;

// A large message may move only while both ends poll, so naps are short while one is under way, unless it
// seems stuck. Otherwise they double, up to a delay that a worker's second lease hides.
constexpr auto shortest_nap = 50us;
constexpr auto longest_nap = 2000us;
constexpr auto stuck_after = 2s;

}  // namespace

class Network::Exchange {
public:
    Exchange() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
        if (provided < MPI_THREAD_SERIALIZED)
            throw std::runtime_error("this MPI library cannot work with threads");
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
        int length = 0;
        MPI_Get_processor_name(name.data(), &length);
        host = name.data();
        MPI_Type_contiguous(block_size, MPI_BYTE, &block_);
        MPI_Type_commit(&block_);
        thread_ = std::thread([this] { poll(); });
    }

    void send(int to, int channel, Parcel parcel) {
        const std::scoped_lock lock(mutex_);
        if (phase_ == Phase::Open) outbox_.push_back({to, channel, std::move(parcel)});
        orders_.notify_one();
    }

    std::optional<std::string> receive(Clock::time_point deadline, int from, int channel) {
        std::unique_lock lock(mutex_);
        Inbox& box = inbox(from, channel);
        const auto ready = [&] { return !box.letters.empty() && box.letters.front().has_value(); };
        if (!box.arrival.wait_until(lock, deadline, ready)) return std::nullopt;
        std::optional<std::string> letter = std::move(box.letters.front());
        box.letters.pop_front();
        return letter;
    }

    enum class Phase { Open, Draining, Over };

    void stop_polling(Phase phase) {
        {
            const std::scoped_lock lock(mutex_);
            phase_ = phase;
        }
        thread_.join();
    }

    int rank = 0, size = 0;
    std::string host;

private:
    struct Inbox {
        std::deque<std::optional<std::string>>
            letters;  // an empty one keeps the place of one that is on its way
        std::condition_variable arrival;
    };
    struct Outgoing {
        int rank, channel;
        Parcel parcel;
    };
    struct Transfer {
        std::shared_ptr<const std::string> sent;
        std::unique_ptr<std::string> received;
        Inbox* box = nullptr;
        std::optional<std::string>* place = nullptr;
        Clock::time_point start = Clock::now();
    };

    Inbox& inbox(int from, int channel) { return inboxes_[{channel == common_channel ? 0 : from, channel}]; }

    void poll() {
        std::chrono::microseconds nap = shortest_nap;
        std::unique_lock lock(mutex_);
        while (phase_ == Phase::Open ||
               (phase_ == Phase::Draining && !(outbox_.empty() && requests_.empty()))) {
            const std::vector<Outgoing> outgoing = std::exchange(outbox_, {});
            lock.unlock();
            for (const Outgoing& message : outgoing) start_sending(message);
            // A probe that finds nothing is what takes in the news, so it is tried again.
            while (start_receiving() || start_receiving()) {
            }
            const bool finished_some = finish_transfers();
            const bool under_way =
                !transfers_.empty() && Clock::now() < transfers_.back().start + stuck_after;
            nap = finished_some || under_way ? shortest_nap : std::min(2 * nap, longest_nap);
            lock.lock();
            orders_.wait_for(lock, nap, [&] { return !outbox_.empty(); });
        }
    }

    void start_sending(const Outgoing& message) {
        transfers_.push_back({.sent = message.parcel});
        MPI_Isend(message.parcel->data(), static_cast<int>(message.parcel->size() / block_size), block_,
                  message.rank, message.channel, MPI_COMM_WORLD, &requests_.emplace_back());
    }

    bool start_receiving() {
        int found = 0, blocks = 0;
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Status status;
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
        if (found == 0) return false;
        MPI_Get_count(&status, block_, &blocks);
        Transfer& transfer = transfers_.emplace_back();
        transfer.received =
            std::make_unique<std::string>(static_cast<std::size_t>(blocks) * block_size, '\0');
        MPI_Imrecv(transfer.received->data(), blocks, block_, &message, &requests_.emplace_back());
        const std::scoped_lock lock(mutex_);
        transfer.box = &inbox(status.MPI_SOURCE, status.MPI_TAG);
        transfer.place = &transfer.box->letters.emplace_back();
        return true;
    }

    bool finish_transfers() {
        if (requests_.empty()) return false;
        std::vector<int> finished(requests_.size());
        int count = 0;
        MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, finished.data(),
                     MPI_STATUSES_IGNORE);
        finished.resize(count);
        for (const int index : finished) {
            const Transfer transfer = std::move(transfers_[index]);
            if (!transfer.received) continue;
            const std::scoped_lock lock(mutex_);
            *transfer.place = std::move(*transfer.received);
            transfer.box->arrival.notify_all();
        }
        std::erase(requests_, MPI_REQUEST_NULL);
        std::erase_if(transfers_,
                      [](const Transfer& transfer) { return !transfer.sent && !transfer.received; });
        return count > 0;
    }

    std::mutex mutex_;  // never held across a call to MPI
    std::condition_variable orders_;
    Phase phase_ = Phase::Open;
    std::vector<Outgoing> outbox_;
    std::map<std::pair<int, int>, Inbox> inboxes_;

    // The polling thread's own. The two lists run in step.
    MPI_Datatype block_ = MPI_DATATYPE_NULL;
    std::vector<MPI_Request> requests_;
    std::vector<Transfer> transfers_;
    std::thread thread_;
};

Network::Network() : exchange_(new Exchange) {}

int Network::rank() const {
    return exchange_->rank;
}

int Network::size() const {
    return exchange_->size;
}

std::string Network::host() const {
    return exchange_->host;
}

Network::Parcel Network::wrap(std::string bytes) {
    bytes.resize((bytes.size() + block_size - 1) / block_size * block_size);
    return std::make_shared<const std::string>(std::move(bytes));
}

void Network::send(int rank, int channel, Parcel parcel) {
    exchange_->send(rank, channel, std::move(parcel));
}

std::optional<std::string> Network::receive_by(Clock::time_point deadline, int rank, int channel) {
    return exchange_->receive(deadline, rank, channel);
}

void Network::close() {
    exchange_->stop_polling(Exchange::Phase::Draining);
    MPI_Finalize();
}

void Network::abort(int exit_code) {
    exchange_->stop_polling(Exchange::Phase::Over);
    MPI_Abort(MPI_COMM_WORLD, exit_code);
}

}  // namespace equilux
