#include "engine/base/memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace equilux {

std::uint64_t available_memory() {
    std::uint64_t bytes = UINT64_MAX, figure = 0;
    std::ifstream meminfo("/proc/meminfo");
    for (std::string word; meminfo >> word;) {
        if (word == "MemAvailable:" && meminfo >> figure) bytes = figure * 1024;
    }
    if (std::ifstream("/sys/fs/cgroup/memory.max") >> figure) bytes = std::min(bytes, figure);
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        rlimit limit{};
        if (::getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
    }
    return bytes;
}

}  // namespace equilux
