#include "engine/system/parent_link.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace equilux::os {

ParentLink take_parent_link() {
    const int output = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (output < 0) throw std::system_error(last_error(), "there is no standard output");
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    return {STDIN_FILENO, output};
}

bool read_all(File file, std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::read(static_cast<int>(file), bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return true;
}

}  // namespace equilux::os
