#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace equilux {

/// Messages between MPI ranks, for any thread. Those from one rank on one channel arrive in order, followed
/// by some padding. MPI's blocking calls spin a core, so one thread polls and sleeps, and the others wait for
/// it. A program has one, and never destroys it: the thread of a stalled rank waits here for ever.
class Network {
public:
    using Clock = std::chrono::steady_clock;
    /// Bytes that many ranks can be sent without a copy.
    using Parcel = std::shared_ptr<const std::string>;

    /// On this channel every sender's messages share one queue, whichever rank is asked for.
    static constexpr int common_channel = 0;

    /// Initialises MPI.
    Network();
    ~Network() = delete;

    int rank() const;
    int size() const;
    std::string host() const;

    static Parcel wrap(std::string bytes);
    /// Returns at once.
    void send(int rank, int channel, Parcel parcel);
    void send(int rank, int channel, std::string bytes) { send(rank, channel, wrap(std::move(bytes))); }

    std::string receive(int rank, int channel) {
        return *receive_by(Clock::time_point::max(), rank, channel);
    }
    std::optional<std::string> receive_by(Clock::time_point deadline, int rank, int channel);

    /// Finishes what is being sent, drops anything later, and waits for every rank to do the same.
    void close();
    /// Ends every rank, even one that does not answer.
    void abort(int exit_code);

private:
    class Exchange;
    Exchange* exchange_;
};

inline double seconds_since(Network::Clock::time_point start) {
    return std::chrono::duration<double>(Network::Clock::now() - start).count();
}

}  // namespace equilux
