#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "engine/system/limits.hpp"

namespace equilux {

/// How many threads the host's own work should have.
inline int host_threads() {
    static const int cores = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    static const int threads = std::min(cores, os::cpu_quota().value_or(cores));
    return threads;
}

/// Calls `visit` with every index below `count`, on the calling thread and on others. There are no more than
/// `most_threads` of them in all, since starting one costs as much as a small piece of work.
void visit_in_parallel(std::size_t count, std::size_t most_threads, const auto& visit) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t index = next++; index < count; index = next++) visit(index);
    };
    const auto cores = static_cast<std::size_t>(host_threads());
    std::vector<std::future<void>> others;
    while (others.size() + 1 < std::min({count, most_threads, cores}))
        others.push_back(std::async(std::launch::async | std::launch::deferred, work));
    work();
    for (std::future<void>& other : others) other.get();
}

/// The same for many small pieces of work. A thread takes `run` neighbouring ones at a time.
void visit_in_runs(std::size_t count, std::size_t run, const auto& visit) {
    visit_in_parallel((count + run - 1) / run, count / run, [&](std::size_t number) {
        for (std::size_t index = number * run; index < std::min(count, (number + 1) * run); ++index)
            visit(index);
    });
}

}  // namespace equilux
