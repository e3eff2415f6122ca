#include "engine/backends/opencl/program.hpp"

#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "engine/backends/opencl/api.hpp"
#include "engine/backends/opencl/compiler_process.hpp"
#include "engine/backends/opencl/opencl_backend.hpp"
#include "engine/device/disk_cache.hpp"

namespace equilux {

namespace embedded {
extern const std::string_view kernel_source;
}  // namespace embedded

namespace {

const char* extra_options() {
    return std::getenv("EQUILUX_KERNEL_OPTIONS");
}

/// Like devices need the same program. They take turns to compile it, so that only the first has to.
std::timed_mutex& turn_for(const std::string& target) {
    static std::mutex guard;
    static auto* const turns = new std::map<std::string, std::timed_mutex>;
    const std::scoped_lock lock(guard);
    return (*turns)[target];
}

/// Left alone, NVIDIA's compiler takes so many registers that too few warps remain to hide latency. Layered
/// materials and photons would spill too much without them.
int register_limit(const Device& device, const Features& features) {
    if (device.has_roomy_pools(features)) return 255;
    return features.has_outer_layers() || features.light_paths || features.graphs ? 128
           : features.triangles                                                   ? 80
                                                                                  : 96;
}

/// Whether each work-group waits to shade together: see kernels/integrator/gpu_driver.cl.
bool shades_together(const Device& device, const Features& features, bool exact) {
    // Cut-outs make some traversals very long, and the whole group would wait for them.
    const bool fairly_long = features.triangles && (features.lamps || exact) && !features.cutouts;
    // Before Volta, all of a warp must reach a barrier together (the PTX manual, on `barrier`).
    constexpr int volta = 7;
    return device.on_nvidia() && device.compute_capability >= volta && features.bvh() &&
           !device.pools_paths(features) &&
           (features.layered_glass || features.has_outer_layers() || fairly_long);
}

cl::Program compile(const cl::Context& context, const cl::Device& device, const ProgramRecipe& recipe) {
    cl::Program program(context, recipe.source);
    const cl_int result = clBuildProgram(program(), 0, nullptr, recipe.options.c_str(), nullptr, nullptr);
    // A runtime may have no log to give, and that must not hide the build's own error.
    std::string log;
    try {
        log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    } catch (const cl::Error& error) {
        log = std::string("no log from ") + error.what();
    }
    if (extra_options() != nullptr) fmt::print(stderr, "{}\n", log);
    if (result == CL_SUCCESS) return program;
    const std::size_t first_error = log.find("error");
    log = first_error == std::string::npos
              ? ""
              : ": " + log.substr(first_error, log.find('\n', first_error) - first_error);
    throw std::runtime_error(describe(cl::Error(result, "building the kernels")) + log);
}

std::optional<cl::Program> load(const cl::Context& context, const cl::Device& device,
                                const ProgramRecipe& recipe, const std::string& binary) {
    try {
        cl::Program program(context, {device}, cl::Program::Binaries{{binary.begin(), binary.end()}});
        program.build(recipe.options.c_str());
        return program;
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

}  // namespace

std::string_view kernel_text() {
    return embedded::kernel_source;
}

ProgramRecipe program_recipe(const Device& device, const ProgramKind& kind) {
    const Features& features = kind.widest();
    const bool exact = kind.exact;
    // Exact builds traverse one ray at a time anyway, and with many lanes they take minutes to compile.
    const int lanes = exact && features.bvh() ? 1 : device.lanes;
    const bool on_nvidia = device.on_nvidia();
    std::string vendor_options;
    if (on_nvidia) vendor_options += fmt::format(" -cl-nv-maxrregcount={}", register_limit(device, features));
    const bool pools = device.pools_paths(features);
    if (pools) vendor_options += " -DPOOLS_PATHS=1";
    if (shades_together(device, features, exact)) vendor_options += " -DSHADES_TOGETHER=1";
    // It would divide even constants approximately.
    if (on_nvidia && exact) vendor_options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (kind.piece_rows > 0) vendor_options += fmt::format(" -DPIECE_ROWS={}", kind.piece_rows);
    // Flushing denormals is only a permission, which devices take up differently.
    return {
        std::string(embedded::kernel_source),
        fmt::format("-cl-std=CL1.2 -w{} {} -DLANES={} -DON_CPU={:d} -DON_NVIDIA={:d} -DFUSES={:d}{} {}",
                    vendor_options, exact ? "-DEXACT=1" : "-DEXACT=0 -cl-denorms-are-zero", lanes,
                    device.info.type == DeviceType::Cpu, on_nvidia, exact || device.fuses,
                    kind.general != nullptr ? kind.general->definitions() : features.definitions(),
                    extra_options() != nullptr ? extra_options() : ""),
        fmt::format("{}\n{}\n{}", device.info.name, device.platform, device.driver),
        kind.features,
        pools,
        features.light_paths,
        kind.general != nullptr ? kind.general->offsets_for(kind.features) : std::array<std::size_t, 3>{}};
}

std::vector<int> OpenClBackend::work_group_candidates(const Device& device, const ProgramKind& kind) const {
    const Features& features = kind.widest();
    if (device.info.type != DeviceType::Gpu) return {1, 8};
    if (device.has_roomy_pools(features)) return {256, 128};
    if (device.pools_paths(features)) return {512, 256};
    if (!shades_together(device, features, kind.exact)) return {64, 32, 128, 256, 512};
    if (features.has_outer_layers()) return {512, 256, 128};
    return features.light_paths ? std::vector{256, 512, 128} : std::vector{256, 384, 128, 64};
}

std::optional<CacheEntry> OpenClBackend::program_entry(const Device& device, const ProgramKind& kind) const {
    return CacheEntry("program", program_recipe(device, kind).cache_name());
}

std::string ProgramRecipe::cache_name() const {
    return cache_digest(target + '\n' + options + '\n' + cache_digest(source));
}

cl::Program build_program(const cl::Context& context, const Device& device, DeviceHandle handle,
                          const ProgramRecipe& recipe, const std::function<void()>& on_compiling) {
    const CacheEntry entry("program", recipe.cache_name());
    const cl::Device target(handle, true);
    std::optional<std::string> binary = entry.read();
    if (!binary && extra_options() == nullptr)
        binary = compile_in_another_process(device, recipe, entry, on_compiling);
    if (auto program = binary ? load(context, target, recipe, *binary) : std::nullopt) return *program;

    // Whatever went wrong elsewhere, here it either works or gives its cause.
    on_compiling();
    std::unique_lock turn(turn_for(recipe.target),
                          std::chrono::system_clock::now() + std::chrono::seconds(30));
    if (const std::optional<std::string> newer = entry.read(); newer && newer != binary) {
        turn = {};
        if (auto program = load(context, target, recipe, *newer)) return *program;
    }
    cl::Program program = compile(context, target, recipe);
    const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    if (binaries.empty() || binaries.front().empty()) return program;
    const std::string fresh(binaries.front().begin(), binaries.front().end());
    // NVIDIA's binary is compiled further as it is loaded, into the driver's own cache. No render must wait
    // for that.
    if (device.on_nvidia()) load(context, target, recipe, fresh);
    entry.write(fresh);
    return program;
}

}  // namespace equilux
