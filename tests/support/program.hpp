#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/folders.hpp"

namespace equilux::test {

/// ASan cannot start under a memory cap, or behind a library that is preloaded.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool under_asan = true;
#else
inline constexpr bool under_asan = false;
#endif

/// A program to run, without a shell. A name with no slash is looked up in PATH.
struct Command {
    std::vector<std::string> words;
    /// Added to the test's own environment; std::nullopt removes a variable.
    std::map<std::string, std::optional<std::string>> environment;
    /// Where it starts; empty for the test's own folder.
    std::filesystem::path folder;
    /// Standard output and error are a pipe that nobody reads any more.
    bool closed_pipe = false;
};

struct Outcome {
    /// The exit code, or minus the signal that killed the program.
    int code = 0;
    std::string out, err;
};

/// A running program. If it outlives the object, it is killed with its process group.
class Process {
public:
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }
    void signal(int number) const;
    bool running();
    /// What it has written so far.
    std::string out() const;
    std::string err() const;

    /// Polls `ready`. Throws, quoting standard error, if the program ends or the time runs out first.
    void wait_until(const std::function<bool()>& ready);
    /// Throws, quoting standard error, if the time runs out.
    Outcome wait();

    /// Only there to end a hung test, so generous enough for a loaded machine.
    std::chrono::seconds time_limit{300};

private:
    TemporaryFolder streams_;
    pid_t id_ = 0;
    std::optional<int> code_;
};

/// The built `equilux`. A test that runs it needs `add_dependencies(test_NAME equilux)`.
std::filesystem::path program_path();

/// `equilux` with these arguments, as in run(equilux_command({"devices"}, {{"POCL_DEVICES", "basic"}})).
Command equilux_command(std::vector<std::string> arguments, decltype(Command::environment) environment = {});

Outcome run(const Command& command);

}  // namespace equilux::test
