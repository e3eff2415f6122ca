#include "app/blender/server/channel.hpp"

#include <cstdio>
#include <thread>

#include "engine/system/process.hpp"

namespace equilux::blender {

namespace {

// These two end the program if the other end has gone.

void read_or_end(os::File file, std::span<std::byte> bytes) {
    if (!os::read_all(file, bytes)) os::exit_at_once(0);
}

void write_or_end(os::File file, std::span<const std::byte> bytes) {
    if (!os::write_all(file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
        os::exit_at_once(0);
}

Message read_message(os::File file) {
    std::uint64_t length = 0;
    read_or_end(file, std::as_writable_bytes(std::span(&length, 1)));
    std::string text(length, ' ');
    read_or_end(file, std::as_writable_bytes(std::span(text)));
    Message message{Json::parse(text)};
    for (const Json& array : message.header.at("arrays")) {
        std::vector<std::byte> bytes(array.at("bytes").get<std::size_t>());
        read_or_end(file, bytes);
        message.arrays[array.at("name")] = std::move(bytes);
    }
    return message;
}

}  // namespace

Channel::Channel() try : link_(os::take_parent_link()) {
    std::thread([this] { read_messages(); }).detach();
} catch (const std::exception& error) {
    std::fprintf(stderr, "this program serves the Blender extension, which starts it: %s\n", error.what());
    os::exit_at_once(2);
}

void Channel::read_messages() try {
    for (;;) {
        Message message = read_message(link_.input);
        const std::scoped_lock lock(mutex_);
        inbox_.push_back(std::move(message));
        arrived_.notify_one();
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "cannot read a message: %s\n", error.what());
    os::exit_at_once(2);
}

std::optional<Message> Channel::receive(double seconds) {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !inbox_.empty(); }))
        return std::nullopt;
    Message message = std::move(inbox_.front());
    inbox_.pop_front();
    return message;
}

void Channel::send(Json header, const std::vector<FloatArray>& arrays) const {
    Json& list = header["arrays"] = Json::array();
    for (const auto& [name, shape, values] : arrays)
        list.push_back({{"name", name}, {"type", "<f4"}, {"shape", shape}, {"bytes", values.size_bytes()}});
    // Drivers' names and messages are not always UTF-8.
    const std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
    const std::uint64_t length = text.size();
    const std::scoped_lock lock(sending_);
    write_or_end(link_.output, std::as_bytes(std::span(&length, 1)));
    write_or_end(link_.output, std::as_bytes(std::span(text)));
    for (const FloatArray& array : arrays) write_or_end(link_.output, std::as_bytes(array.values));
}

}  // namespace equilux::blender
