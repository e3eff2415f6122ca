#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace equilux {

/// Calls `visit` with every index below `count`, on the calling thread and on others. There are no more than
/// `most_threads` of them in all, since starting one costs as much as a small piece of work.
void visit_in_parallel(std::size_t count, std::size_t most_threads, const auto& visit) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t index = next++; index < count; index = next++) visit(index);
    };
    static const std::size_t cores = std::thread::hardware_concurrency();
    std::vector<std::future<void>> others;
    while (others.size() + 1 < std::min({count, most_threads, cores}))
        others.push_back(std::async(std::launch::async | std::launch::deferred, work));
    work();
    for (std::future<void>& other : others) other.get();
}

}  // namespace equilux
