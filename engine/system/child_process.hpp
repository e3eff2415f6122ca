#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace equilux::os {

/// Another program, which takes orders on its standard input. That ends when this process does, however it
/// dies. Ctrl-C does not reach the child.
class ChildProcess {
public:
    struct Launch {
        std::filesystem::path program;  ///< A bare name is sought on the PATH.
        std::vector<std::string> arguments;
        std::map<std::string, std::string> environment;  ///< Added to the present one.
        std::filesystem::path log;                       ///< Gets all that it prints.
    };

    /// Throws std::system_error.
    explicit ChildProcess(const Launch& launch);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    /// Kills it, with whatever it has started.
    ~ChildProcess();

    /// For a line or so, which a pipe holds even if the child has gone.
    void write(std::string_view text) const;
    /// Such as "ended with code 1". Empty while it runs.
    std::optional<std::string> ending() const;

private:
    struct Handles;
    std::unique_ptr<Handles> handles_;
};

}  // namespace equilux::os
