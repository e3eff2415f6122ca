#include "engine/system/opencl.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include <fmt/format.h>

#include "engine/system/files.hpp"
#include "engine/system/posix/environment.hpp"
#include "engine/system/posix/opencl_drivers.hpp"

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

bool make_writable(const fs::path& folder) {
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    return ::access(folder.c_str(), W_OK) == 0;
}

/// In place of a cache that cannot be written; empty if there is none.
fs::path spare_folder(std::string_view purpose) {
    std::error_code ignored;
    const fs::path spare =
        fs::temp_directory_path(ignored) / fmt::format("equilux-{}-{}", purpose, ::getuid());
    ::mkdir(spare.c_str(), 0700);
    // What it holds decides which code is run, so the folder must be ours.
    struct stat status{};
    const bool ours =
        ::lstat(spare.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::getuid();
    return ours ? spare : fs::path();
}

/// Without a writable cache PoCL lists no device, or fails every build with an empty log.
void give_pocl_a_cache() {
    if (make_writable(cache_home() / "pocl")) return;
    if (const fs::path spare = spare_folder("pocl"); !spare.empty())
        set_variable("POCL_CACHE_DIR", spare.native(), /*overwrite=*/false);
}

/// The one way that every loader can be told of drivers is a folder of .icd files. Each set of drivers has
/// its own, since machines may share a cache.
void register_drivers(const std::vector<std::string>& libraries) {
    const std::string set = fmt::format("{}", fmt::join(libraries, "\n"));
    const std::string name = fmt::format("{:016x}", std::hash<std::string>{}(set));
    fs::path folder = cache_home() / "equilux/drivers" / name;
    if (!make_writable(folder)) {
        const fs::path spare = spare_folder("drivers");
        folder = spare / name;
        if (spare.empty() || !make_writable(folder)) return;
    }
    for (std::size_t i = 0; i < libraries.size(); ++i) {
        // Another process may be reading the folder.
        const fs::path file = folder / fmt::format("{}.icd", i), draft = folder / std::to_string(::getpid());
        std::error_code failure;
        if (std::ofstream(draft) << libraries[i] << '\n' << std::flush) fs::rename(draft, file, failure);
        if (!fs::exists(file, failure)) return;
    }
    set_variable("OCL_ICD_VENDORS", folder.native(), /*overwrite=*/true);
}

OpenClSetup set_opencl_up() {
    give_pocl_a_cache();
    // It would compile the kernel again for each work-group size, which gains nothing with resident
    // work-items.
    set_variable("POCL_WORK_GROUP_SPECIALIZATION", "0", /*overwrite=*/false);
    const OpenClDrivers drivers = find_opencl_drivers();
    if (!drivers.all_registered) register_drivers(drivers.libraries);
    return {.load_failures = drivers.failures, .environment = copy_of_environment()};
}

}  // namespace

const OpenClSetup& prepare_opencl() {
    static const OpenClSetup& setup = *new OpenClSetup(set_opencl_up());  // a thread may outlive main()
    return setup;
}

std::string permitted_gpu_files() {
    std::set<std::string> permitted;  // by its cgroup, as under Slurm
    std::error_code none;
    for (const auto& node : fs::directory_iterator("/dev/dri", none)) {
        if (::access(node.path().c_str(), R_OK) == 0) permitted.insert(node.path().filename());
    }
    return fmt::format("{}", fmt::join(permitted, " "));
}

std::string_view cpu_runtime_name() {
#ifdef __APPLE__
    return "PoCL";
#else
    return "pocl-opencl-icd";
#endif
}

}  // namespace equilux::os
