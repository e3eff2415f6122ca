#pragma once

// The messages between the extension and this program. Each is the length of its header, as 8 bytes; the
// header, as JSON; and then the bytes of each array that the header lists. extension/protocol.py is the
// other end.

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace equilux::blender {

using Json = nlohmann::json;

struct Message {
    Json header;
    std::map<std::string, std::vector<std::byte>> arrays;

    /// Empty if there is none of that name.
    template <typename Item>
    std::span<const Item> array(const std::string& name) const {
        const auto found = arrays.find(name);
        if (found == arrays.end()) return {};
        return {reinterpret_cast<const Item*>(found->second.data()), found->second.size() / sizeof(Item)};
    }
};

struct FloatArray {
    std::string name;
    std::vector<int> shape;
    std::span<const float> values;
};

/// Takes standard input and output over. Whatever else is printed, by a driver perhaps, goes to standard
/// error. The program ends when its input does, even if it is stuck in a driver.
class Channel {
public:
    Channel();

    /// Waits that long at most.
    std::optional<Message> receive(double seconds);
    /// Any thread may send.
    void send(Json header, const std::vector<FloatArray>& arrays = {}) const;

private:
    [[noreturn]] void read_messages();

    int output_;
    mutable std::mutex sending_;
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Message> inbox_;
};

}  // namespace equilux::blender
