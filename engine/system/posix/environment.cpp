#include "engine/system/posix/environment.hpp"

#include <unistd.h>

#include <cstring>
#include <deque>
#include <mutex>

namespace equilux::os {

namespace {

struct Kept {
    std::mutex mutex;
    std::deque<std::string> entries;
    std::deque<std::vector<char*>> lists;
};

Kept& kept() {
    static Kept& once = *new Kept;  // the environment is in use before and after the other statics
    return once;
}

// The built-ins stand for std::atomic_ref, which libc++ lacks before version 19.
template <typename Pointer>
Pointer load(const Pointer& place) {
    return __atomic_load_n(&place, __ATOMIC_ACQUIRE);
}

template <typename Pointer>
void publish(Pointer& place, Pointer value) {
    __atomic_store_n(&place, value, __ATOMIC_RELEASE);
}

/// Each is read once, since unsetenv() moves them.
std::vector<char*> present_entries() {
    std::vector<char*> entries;
    for (char** place = load(environ); place != nullptr; ++place) {
        char* entry = load(*place);
        if (entry == nullptr) break;
        entries.push_back(entry);
    }
    return entries;
}

}  // namespace

std::vector<std::string> copy_of_environment() {
    const std::vector<char*> entries = present_entries();
    return {entries.begin(), entries.end()};
}

void set_variable(std::string_view name, std::string_view value, bool overwrite) {
    std::unique_lock lock(kept().mutex);
    char* entry = kept().entries.emplace_back(name).append("=").append(value).data();
    lock.unlock();
    put_variable(entry, overwrite);
}

void put_variable(char* entry, bool overwrite) {
    const std::size_t name_and_sign = std::strcspn(entry, "=") + 1;
    const std::scoped_lock lock(kept().mutex);
    std::vector<char*> list = present_entries();
    for (std::size_t i = 0; i < list.size(); ++i) {
        if (std::strncmp(list[i], entry, name_and_sign) != 0) continue;
        if (overwrite) publish(environ[i], entry);
        return;
    }
    list.insert(list.end(), {entry, nullptr});
    publish(environ, kept().lists.emplace_back(std::move(list)).data());
}

}  // namespace equilux::os
