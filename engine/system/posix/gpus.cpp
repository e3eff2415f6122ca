#include "engine/system/gpus.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <fmt/core.h>

#include "engine/system/opencl.hpp"
#include "engine/system/posix/opencl_drivers.hpp"

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

struct MakerNeeds {
    GpuMaker maker;
    const char* device_file;  ///< Null for the card's own render node.
    const char* docker_option;
    const char* hiding_variable;
    const char* library;
    const char* driver;
};

constexpr std::array makers_needs{
    MakerNeeds{GpuMaker::Nvidia, "/dev/nvidiactl", "--gpus all", "CUDA_VISIBLE_DEVICES", "libnvidia-opencl",
               "NVIDIA's OpenCL driver (nvidia-opencl-icd on Debian), or start the container with "
               "NVIDIA_DRIVER_CAPABILITIES=compute,utility"},
    MakerNeeds{GpuMaker::Amd, nullptr, "--device /dev/kfd --device /dev/dri", "ROCR_VISIBLE_DEVICES",
               "libamdocl",
               "ROCm's OpenCL runtime, which needs access to /dev/kfd, or install mesa-opencl-icd and set "
               "RUSTICL_ENABLE=radeonsi"},
    MakerNeeds{GpuMaker::Intel, nullptr, "--device /dev/dri", "ZE_AFFINITY_MASK", "libigdrcl",
               "intel-opencl-icd"}};

struct Cards {
    bool has_kernel_driver = false;
    fs::path render_node;  ///< One that this process may open, if there is any.
    int openable = 0;
};

bool may_open(const fs::path& device) {
    return ::access(device.c_str(), R_OK | W_OK) == 0;
}

std::uint32_t hexadecimal_in(const fs::path& file) {
    std::uint32_t number = 0;
    std::ifstream(file) >> std::hex >> number;
    return number;
}

std::map<GpuMaker, Cards> cards_on_the_bus() {
    constexpr std::uint32_t display_controller = 0x03, accelerator = 0x12;
    std::map<GpuMaker, Cards> found;
    std::error_code none;
    for (const fs::path& card : fs::directory_iterator("/sys/bus/pci/devices", none)) {
        const std::uint32_t kind = hexadecimal_in(card / "class") >> 16U;
        if (kind != display_controller && kind != accelerator) continue;
        const GpuMaker maker{hexadecimal_in(card / "vendor")};
        const fs::path driver = fs::read_symlink(card / "driver", none).filename();
        // AMD's Instinct cards count as accelerators, and vfio-pci keeps a card for a virtual machine.
        if ((kind == accelerator && maker != GpuMaker::Amd) || driver == "vfio-pci") continue;
        Cards& cards = found[maker];
        cards.has_kernel_driver |= !driver.empty() && driver != "nouveau";
        for (const fs::path& node : fs::directory_iterator(card / "drm", none)) {
            if (!node.filename().string().starts_with("renderD")) continue;
            const fs::path file = "/dev/dri" / node.filename();
            if (cards.openable == 0) cards.render_node = file;
            cards.openable += may_open(file) ? 1 : 0;
        }
    }
    return found;
}

std::string advice_for(const MakerNeeds& needs, const Cards& cards) {
    if (!cards.has_kernel_driver)
        return fmt::format("its maker's kernel driver is not loaded; install that, and {}", needs.driver);
    const fs::path file = needs.device_file != nullptr ? needs.device_file : cards.render_node;
    if (!file.empty() && !may_open(file)) {
        return fmt::format(
            "this process cannot open {}; start the container with {}, ask the job's scheduler for a GPU, or "
            "join "
            "the group that owns that file",
            file.string(), needs.docker_option);
    }
    if (const char* visible = std::getenv(needs.hiding_variable); visible != nullptr && visible[0] != '0')
        return fmt::format("{}='{}' may be hiding it; unset that", needs.hiding_variable, visible);
    for (const std::string& failure : prepare_opencl().load_failures) {
        if (failure.find(needs.library) != std::string::npos)
            return fmt::format("its OpenCL driver cannot be loaded ({}); reinstall {}", failure,
                               needs.driver);
    }
    return fmt::format("no OpenCL driver lists it; install {}", needs.driver);
}

}  // namespace

std::vector<SystemGpu> system_gpus() {
    if (one_driver_is_chosen()) return {};
    std::map<GpuMaker, Cards> cards = cards_on_the_bus();
    // A sandbox such as gVisor shows no bus.
    if (may_open("/dev/nvidiactl")) cards[GpuMaker::Nvidia].has_kernel_driver = true;
    std::vector<SystemGpu> gpus;
    for (const MakerNeeds& needs : makers_needs) {
        if (!cards.contains(needs.maker)) continue;
        const Cards& own = cards[needs.maker];
        // NVIDIA's cards have render nodes too, but those do not say which of them a job may compute on.
        const int given = needs.device_file == nullptr ? own.openable : 0;
        gpus.push_back({needs.maker, advice_for(needs, own), std::max(1, given)});
    }
    if (may_open("/dev/dxg")) {
        gpus.push_back(
            {GpuMaker::Unknown,
             "no OpenCL driver under WSL lists it; install its maker's driver for WSL, if there is one, "
             "or use the Windows program"});
    }
    return gpus;
}

}  // namespace equilux::os
