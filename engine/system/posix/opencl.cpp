#include "engine/system/opencl.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

#include <fmt/format.h>

#include "engine/system/folders.hpp"

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

/// Without a writable cache PoCL lists no device, or fails every build with an empty log.
void give_pocl_a_cache() {
    const fs::path usual = cache_home() / "pocl";
    std::error_code ignored;
    fs::create_directories(usual, ignored);
    if (::access(usual.c_str(), W_OK) == 0) return;
    const fs::path spare = fs::temp_directory_path(ignored) / fmt::format("equilux-pocl-{}", ::getuid());
    ::mkdir(spare.c_str(), 0700);
    // PoCL runs the code that it finds there, so the folder must be ours.
    struct stat status{};
    if (::lstat(spare.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::getuid()) {
        ::setenv("POCL_CACHE_DIR", spare.c_str(), 0);
    }
}

}  // namespace

bool prepare_opencl() {
    give_pocl_a_cache();
    // It would compile the kernel again for each work-group size, which gains nothing with resident
    // work-items.
    ::setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    return true;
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
