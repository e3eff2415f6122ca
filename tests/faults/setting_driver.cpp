// A driver with no device, which sets variables as it starts, as PoCL does. It says on standard error what
// a reader of the environment would have met.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

namespace {

std::vector<char*> entries_of_environment() {
    std::vector<char*> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) entries.push_back(*entry);
    return entries;
}

/// Whether a thread that was part of the way through the list could go on, whenever `add` was called.
bool keeps_lists(const std::string& prefix, void (*add)(const std::string& name)) {
    for (int i = 0; i < 200; ++i) {
        char** const list = environ;
        const std::vector<char*> before = entries_of_environment();
        add(prefix + std::to_string(i));
        if (!std::equal(before.begin(), before.end(), list)) return false;
    }
    return true;
}

bool has(const char* name, const std::string& value) {
    const char* found = std::getenv(name);
    return found != nullptr && found == value;
}

bool sets_as_posix_says() {
    static std::string entry = "PUT=a", bare_name = "PUT";
    bool right = ::setenv("SET_LONGER", "a", 0) == 0 && ::setenv("SET", "b=c", 0) == 0;
    right &= ::setenv("SET", "d", 0) == 0 && has("SET", "b=c") && has("SET_LONGER", "a");
    right &= ::setenv("SET", "", 1) == 0 && has("SET", "");
    right &= ::setenv("", "a", 1) == -1 && ::setenv("A=B", "a", 1) == -1;
    right &= ::putenv(entry.data()) == 0 && std::getenv("PUT") == &entry[4];
    return right && ::putenv(bare_name.data()) == 0 && std::getenv("PUT") == nullptr;
}

void start() {
    const auto threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
    ::setenv("THREADS_AT_START", std::to_string(threads).c_str(), 1);
    static std::vector<std::string> entries;
    entries.reserve(200);
    const bool kept = keeps_lists("SET_", [](const std::string& name) { ::setenv(name.c_str(), "1", 1); }) &&
                      keeps_lists("PUT_", [](const std::string& name) {
                          ::putenv(entries.emplace_back(name + "=1").data());
                      });
    std::fprintf(stderr, "lists are %s, variables are %s\n", kept ? "kept" : "freed",
                 sets_as_posix_says() ? "right" : "wrong");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the loader looks for this name
extern "C" void* clGetExtensionFunctionAddress(const char* /*name*/) {
    [[maybe_unused]] static const bool once = (start(), true);
    return nullptr;
}
