#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/io/blend/message.hpp"
#include "engine/system/parent_link.hpp"

namespace equilux::blender {

struct FloatArray {
    std::string name;
    std::vector<int> shape;
    std::span<const float> values;
};

/// Takes the link to the extension over. The program ends when the link does, even if it is stuck in a
/// driver.
class Channel {
public:
    Channel();

    /// Waits that long at most.
    std::optional<Message> receive(double seconds);
    /// Any thread may send.
    void send(Json header, const std::vector<FloatArray>& arrays = {}) const;

private:
    [[noreturn]] void read_messages();

    os::ParentLink link_;
    mutable std::mutex sending_;
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Message> inbox_;
};

}  // namespace equilux::blender
