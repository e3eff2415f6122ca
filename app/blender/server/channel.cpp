#include "app/blender/server/channel.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace equilux::blender {

namespace {

/// Ends the program if the other end has gone.
template <typename Byte>
void transfer_all(auto transfer, int file, std::span<Byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = transfer(file, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) std::_Exit(0);
        bytes = bytes.subspan(count);
    }
}

std::vector<std::byte> read_bytes(std::size_t count) {
    std::vector<std::byte> bytes(count);
    transfer_all(::read, STDIN_FILENO, std::span(bytes));
    return bytes;
}

Message read_message() {
    std::uint64_t length = 0;
    transfer_all(::read, STDIN_FILENO, std::as_writable_bytes(std::span(&length, 1)));
    std::string text(length, ' ');
    transfer_all(::read, STDIN_FILENO, std::span(text));
    Message message{Json::parse(text)};
    for (const Json& array : message.header.at("arrays"))
        message.arrays[array.at("name")] = read_bytes(array.at("bytes"));
    return message;
}

}  // namespace

Channel::Channel() : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::thread([this] { read_messages(); }).detach();
}

void Channel::read_messages() try {
    for (;;) {
        Message message = read_message();
        const std::scoped_lock lock(mutex_);
        inbox_.push_back(std::move(message));
        arrived_.notify_one();
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "cannot read a message: %s\n", error.what());
    std::_Exit(2);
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
    transfer_all(::write, output_, std::as_bytes(std::span(&length, 1)));
    transfer_all(::write, output_, std::span(text));
    for (const FloatArray& array : arrays) transfer_all(::write, output_, std::as_bytes(array.values));
}

}  // namespace equilux::blender
