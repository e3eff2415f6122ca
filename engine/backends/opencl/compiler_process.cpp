#include "engine/backends/opencl/compiler_process.hpp"

#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "engine/backends/opencl/api.hpp"
#include "engine/backends/opencl/opencl_backend.hpp"
#include "engine/base/background.hpp"
#include "engine/base/files.hpp"
#include "engine/system/files.hpp"
#include "engine/system/opencl.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

constexpr std::string_view compiler_flag = "--compile-kernels",
                           idle_compiler_flag = "--compile-kernels-when-idle";
constexpr std::chrono::milliseconds compiler_poll{5};
constexpr std::chrono::minutes compiler_lifetime{10};     // nobody may be left to end one that has hung
constexpr std::chrono::seconds patience_with_others{30};  // nor must it keep every later render from trying

std::filesystem::path& compiler_program() {
    static auto& program = *new std::filesystem::path;  // a device's thread may outlive main()
    return program;
}

/// The same in every process of a machine, and for the parts of a CPU.
std::string fingerprint(const Device& device) {
    return cache_digest(fmt::format("{}\n{}\n{}\n{}", device.platform, device.info.name,
                                    device.hardware_address, device.instance));
}

/// Empty while another process is compiling the entry.
std::unique_ptr<FileLock> try_to_claim(const CacheEntry& entry) {
    try {
        return std::make_unique<FileLock>(entry.path());
    } catch (const InputError&) {
        return nullptr;
    }
}

void compile_for_cache(const CacheEntry& entry, const std::string& device_fingerprint,
                       const std::string& options) {
    if (entry.read()) return;
    for (const Device& device : list_platform_devices().devices) {
        ProgramRecipe recipe = program_recipe(device, {});
        recipe.options = options;
        // The names differ if the program has been replaced by another release since the render began.
        if (fingerprint(device) != device_fingerprint || recipe.cache_name() != entry.name()) continue;
        build_program(cl::Context(cl::Device(device.handle, true)), device, device.handle, recipe);
        return;
    }
}

/// A compiler that only uses idle time leaves the rest of its list to one that is at work on it already.
bool compile_in_turn(const CacheEntry& entry, const std::string& device_fingerprint,
                     const std::string& options, bool is_idle) {
    const auto patient_until = std::chrono::steady_clock::now() + patience_with_others;
    std::unique_ptr<FileLock> claim;
    while (!(claim = try_to_claim(entry)) && std::chrono::steady_clock::now() < patient_until) {
        if (is_idle) return false;
        std::this_thread::sleep_for(compiler_poll);
    }
    compile_for_cache(entry, device_fingerprint, options);
    return true;
}

std::future<void> start_compiler(const Device& device, std::span<const ProgramRecipe> recipes,
                                 Urgency urgency) {
    std::vector arguments{std::string(urgency == Urgency::Idle ? idle_compiler_flag : compiler_flag),
                          fingerprint(device)};
    for (const ProgramRecipe& recipe : recipes)
        arguments.insert(arguments.end(), {recipe.cache_name(), recipe.options});
    try {
        return os::start_detached(compiler_program(), arguments, os::prepare_opencl().environment);
    } catch (const std::system_error&) {
        return {};
    }
}

}  // namespace

void serve_if_compiler(std::span<const std::string> arguments) {
    const bool is_idle = !arguments.empty() && arguments[0] == idle_compiler_flag;
    if (arguments.size() < 4 || arguments.size() % 2 != 0 || (arguments[0] != compiler_flag && !is_idle))
        return set_compiler_program(os::program_file());
    if (is_idle) os::lower_detached_priority();
    for (std::size_t first = 2; first < arguments.size(); first += 2) {
        std::future<bool> compiled = in_background([=] {
            try {
                return compile_in_turn(CacheEntry("program", arguments[first]), arguments[1],
                                       arguments[first + 1], is_idle);
            } catch (const std::exception&) {
                return true;  // a render that needs it will compile it, and give the cause
            }
        });
        if (compiled.wait_for(compiler_lifetime) != std::future_status::ready || !compiled.get()) break;
    }
    os::exit_at_once(0);
}

std::future<void> OpenClBackend::compile_in_background(const Device& device,
                                                       std::span<const ProgramKind> kinds,
                                                       Urgency urgency) const {
    std::vector<ProgramRecipe> recipes;
    for (const ProgramKind& kind : kinds) recipes.push_back(program_recipe(device, kind));
    if (compiler_program().empty() || !CacheEntry("program", recipes.front().cache_name()).is_writable())
        return {};
    return start_compiler(device, recipes, urgency);
}

void set_compiler_program(std::filesystem::path program) {
    compiler_program() = std::move(program);
}

std::optional<std::string> compile_in_another_process(const Device& device, const ProgramRecipe& recipe,
                                                      const CacheEntry& entry,
                                                      const std::function<void()>& on_waiting) {
    if (compiler_program().empty() || !entry.is_writable()) return std::nullopt;
    const auto patient_until = std::chrono::steady_clock::now() + patience_with_others;
    for (std::future<void> compiler;; std::this_thread::sleep_for(compiler_poll)) {
        const bool has_ended = is_ready(compiler);
        if (std::optional<std::string> binary = entry.read(); binary || has_ended) return binary;
        // An earlier render's compiler may still be at work.
        if (!compiler.valid() && (try_to_claim(entry) || std::chrono::steady_clock::now() > patient_until)) {
            compiler = start_compiler(device, {&recipe, 1}, Urgency::Usual);
            if (!compiler.valid()) return std::nullopt;
        }
        on_waiting();
    }
}

}  // namespace equilux
