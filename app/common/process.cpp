#include "app/common/process.hpp"

#include <cerrno>
#include <chrono>
#include <cstdio>

#include <fmt/format.h>

#include "engine/backends/opencl/compiler_process.hpp"
#include "engine/io/isolated.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

const auto launch_time = std::chrono::steady_clock::now();

/// Spells out, as in \x1b, whatever a terminal would obey or hide, and bytes that are not UTF-8.
std::string plain_text(std::string_view text) {
    // fmt knows what is printable, but it makes a C string, in which these four are escaped as well.
    constexpr std::string_view escapes = R"("\nt)", meanings = "\"\\\n\t";
    const std::string quoted = fmt::format("{:?}", text);
    std::string plain;
    for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
        const std::size_t harmless = quoted[at] == '\\' ? escapes.find(quoted[at + 1]) : escapes.npos;
        if (harmless != escapes.npos) ++at;
        plain += harmless != escapes.npos ? meanings[harmless] : quoted[at];
    }
    return plain;
}

int run_guarded(std::vector<std::string> arguments, const std::function<int(const Options&)>& command) {
    try {
        const std::optional<Options> options = parse_options(std::move(arguments));
        return options ? command(*options) : 0;
    } catch (const InputError& error) {
        note(std::string("equilux: ") + error.what());
        return 2;
    } catch (const Interrupted&) {
        note("equilux: interrupted");
        return os::stop_signal_exit_code();
    } catch (const std::bad_alloc&) {
        note("equilux: out of memory");
    } catch (const std::exception& error) {
        note(std::string("equilux: ") + error.what());
    }
    return 1;
}

}  // namespace

void run_program(std::vector<std::string> arguments, const std::function<int(const Options&)>& command,
                 const std::function<void(int code)>& before_exit) {
    os::serve_if_confined(arguments, isolated_decoders());
    serve_if_compiler(arguments);
    os::prepare_process();
    int code = run_guarded(std::move(arguments), command);
    // A reader that has gone wanted no more, but a full disk has lost the results.
    if (std::fflush(stdout) != 0 && errno != EPIPE) {
        std::perror("equilux: cannot write standard output");
        if (code == 0) code = 1;
    }
    if (before_exit) before_exit(code);
    os::exit_at_once(code);
}

double seconds_since_launch() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - launch_time).count();
}

void say(std::string_view text) {
    std::puts(plain_text(text).c_str());
}

void note(std::string_view text) {
    std::fputs((plain_text(text) + '\n').c_str(), stderr);
}

void warn(std::string_view text) {
    note("equilux: warning: " + std::string(text));
}

}  // namespace equilux
