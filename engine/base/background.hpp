#pragma once

#include <future>
#include <thread>

namespace equilux {

/// As std::async, but the future can be dropped without waiting, even for a driver that has hung.
template <typename Work>
auto in_background(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    std::thread(std::move(task)).detach();
    return result;
}

template <typename Result>
bool is_ready(const std::future<Result>& result) {
    return result.valid() && result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace equilux
