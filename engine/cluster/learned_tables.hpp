#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "engine/cluster/network.hpp"
#include "engine/film/learning_record.hpp"

// A learned table crosses the network once for each rank, however many devices and leases use it. Calls name
// it by its number among those that the rank has been sent, from 1, or by 0 for none.

namespace equilux {

class LearnedTableSender {
public:
    explicit LearnedTableSender(Network& network) : network_(network) {}

    /// Sends it unless the rank still holds it, and returns its number.
    std::uint64_t send(int rank, const std::shared_ptr<const LearnedTable>& table);

private:
    struct Sent {
        std::deque<std::weak_ptr<const LearnedTable>> latest;
        std::uint64_t count = 0;
    };

    Network& network_;
    std::mutex mutex_;
    std::map<int, Sent> ranks_;
    std::weak_ptr<const LearnedTable> encoded_;
    std::weak_ptr<const std::string> parcel_;  // freed when the last rank has it
};

class LearnedTableReceiver {
public:
    explicit LearnedTableReceiver(Network& network) : network_(network) {}

    std::shared_ptr<const LearnedTable> await(std::uint64_t number);

private:
    Network& network_;
    std::mutex mutex_;
    std::deque<std::shared_ptr<const LearnedTable>> latest_;
    std::uint64_t count_ = 0;
};

}  // namespace equilux
