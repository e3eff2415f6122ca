#include <doctest/doctest.h>

#include "engine/backends/devices.hpp"
#include "engine/backends/missing_gpus.hpp"
#include "engine/device/tuning.hpp"

using namespace equilux;

namespace {

const std::string pocl = "Portable Computing Language";

Device gpu(const std::string& platform, const std::string& name, const std::string& address = "") {
    return {.info = {"", name, DeviceType::Gpu, 32}, .platform = platform, .hardware_address = address};
}

Device cpu(const std::string& platform) {
    return {.info = {"", "CPU of " + platform, DeviceType::Cpu, 8}, .platform = platform};
}

std::string pci(int bus) {
    return "cl_khr_pci_bus_info 0:" + std::to_string(bus) + ":0.0";
}

/// Those that would be used, as "gpu0 on AMD, ".
std::string used(std::vector<Device> devices, const std::vector<std::string>& names = {"all"}) {
    identify_devices(devices, names);
    std::string text;
    for (const Device& device : devices) {
        if (device.exclusion.empty()) text += device.info.id + " on " + device.platform + ", ";
    }
    return text;
}

}  // namespace

TEST_CASE("a card that two runtimes list is used once, through its maker's") {
    CHECK(used({gpu("rusticl", "navi21", pci(3)), gpu("AMD", "gfx1030", pci(3))}) == "gpu0 on AMD, ");
    Device again = gpu("AMD", "RX");
    again.platform_index = 1;
    CHECK(used({gpu("AMD", "RX"), again}) == "gpu0 on AMD, ");
    CHECK(used({gpu(pocl, "RTX"), gpu("NVIDIA", "RTX", pci(1))}) == "gpu0 on NVIDIA, ");
    CHECK(used({gpu("rusticl", "Arc", "cl_khr_device_uuid 1"),
                gpu("Intel", "Arc", "cl_khr_device_uuid 2")}) == "gpu0 on Intel, ");
}

TEST_CASE("ROCm's card is recognised in Rusticl's list, with or without an address") {
    const Device rocm = gpu("AMD", "AMD Radeon RX 6800 (gfx1030)", "cl_amd_device_attribute_query ?:3:0.0");
    CHECK(used({gpu("rusticl", "navi21", pci(3)), rocm}) == "gpu0 on AMD, ");
    CHECK(used({gpu("rusticl", "AMD Radeon RX 6800 (navi21, LLVM 15.0.6)"), rocm}) == "gpu0 on AMD, ");
    CHECK(used({gpu("rusticl", "AMD Radeon RX 6800", pci(4)), rocm}) == "gpu0 on AMD, gpu1 on rusticl, ");
    CHECK(used({gpu("rusticl", "AMD Radeon Graphics (renoir)"), rocm}) == "gpu0 on AMD, gpu1 on rusticl, ");
}

TEST_CASE("a maker's driver is preferred to OpenCLOn12, which serves only the cards that have none") {
    const auto of = [](os::GpuMaker maker, const std::string& platform, const std::string& name) {
        Device device = gpu(platform, name);
        device.maker = maker;
        return device;
    };
    using enum os::GpuMaker;
    const Device direct3d = of(Intel, "OpenCLOn12", "Intel(R) Iris(R) Xe Graphics");
    // It sorts after Microsoft's by name, and calls the card something else.
    const Device own = of(Intel, "Xe OpenCL", "Intel(R) Graphics [0x9a49]");
    CHECK(used({direct3d, own}) == "gpu0 on Xe OpenCL, ");
    CHECK(used({direct3d, of(Nvidia, "NVIDIA", "RTX")}) == "gpu0 on NVIDIA, gpu1 on OpenCLOn12, ");
    CHECK(used({of(Amd, "OpenCLOn12", "RX"), of(Amd, "OpenCLOn12", "Vega 8"),
                of(Amd, "AMD", "RX (gfx1030)")}) == "gpu0 on AMD, gpu2 on OpenCLOn12, ");
}

TEST_CASE("a GPU that is listed but unfit gets a warning, unless another runtime can use it") {
    std::vector devices{gpu("Clover", "RX", pci(1)), gpu("AMD", "RX", pci(1)),
                        gpu("Clover", "HD 6450", pci(2))};
    devices[0].exclusion = devices[2].exclusion = "it has OpenCL C 1.1, and 1.2 is needed";
    add_missing_gpus(devices, {});
    const std::vector<std::string> warnings = missing_gpu_warnings(devices);
    REQUIRE(warnings.size() == 1);
    CHECK(
        warnings[0].ends_with("(HD 6450) cannot be used: it has OpenCL C 1.1, and 1.2 is needed; install its "
                              "maker's current OpenCL driver"));
}

TEST_CASE("identical cards are all kept") {
    const std::string both = "gpu0 on NVIDIA, gpu1 on NVIDIA, ";
    CHECK(used({gpu("NVIDIA", "RTX"), gpu("NVIDIA", "RTX")}) == both);
    CHECK(used({gpu("NVIDIA", "RTX", pci(1)), gpu("NVIDIA", "RTX", pci(2))}) == both);
    CHECK(used({gpu(pocl, "RTX"), gpu(pocl, "RTX"), gpu("NVIDIA", "RTX"), gpu("NVIDIA", "RTX")}) == both);
    // One runtime's slices or tiles of a card share its address.
    CHECK(used({gpu("NVIDIA", "RTX", pci(1)), gpu("NVIDIA", "RTX", pci(1))}) == both);
    CHECK(used({gpu("AMD", "RX", pci(1)), gpu("rusticl", "RX", pci(2))}) == "gpu0 on AMD, gpu1 on rusticl, ");
}

TEST_CASE("a CPU that several runtimes list is used once, unless another is asked for by id") {
    const std::vector devices{cpu("Oclgrind"), cpu("rusticl"), cpu("Intel"), cpu(pocl)};
    CHECK(used(devices) == "cpu0 on " + pocl + ", ");
    CHECK(used(devices, {"cpu1.0"}) == "cpu0 on " + pocl + ", cpu1 on Intel, ");
}

TEST_CASE("a runtime that cannot be used does not hide another for the same card") {
    std::vector devices{gpu("AMD", "RX", pci(1)), gpu("rusticl", "RX", pci(1))};
    devices[0].exclusion = "it has no compiler";
    CHECK(used(devices) == "gpu1 on rusticl, ");
}

TEST_CASE("a name means a device, its parts, or its type") {
    const WorkerInfo part{"cpu1.0"}, tenth{"cpu10"};
    for (const char* name : {"all", "cpu", "cpu1", "cpu1.0"}) CHECK(is_called(part, name));
    CHECK_FALSE(is_called(part, "gpu"));
    CHECK_FALSE(is_called(tenth, "cpu1"));
}

TEST_CASE("tuning picks the fastest size that runs") {
    const auto points = time_work_groups({64, 128, 256, 512}, [](int size) {
        if (size == 512) throw SettingRefused("too large");
        return size == 128 ? 110.0 : 100.0;
    });
    CHECK(best_work_group(points) == 128);
    CHECK(points.back().refusal == "too large");
    CHECK(best_work_group({{64, 100}, {128, 100.5}}) == 64);
    CHECK(best_work_group({{64, 0, "too large"}, {32, 1}}) == 32);
    CHECK_FALSE(best_work_group({{64, 0, "too large"}}));
}

TEST_CASE("only a long render is tuned") {
    const auto pays = [](std::uint32_t spp, double seconds) {
        return tuning_pays({{}, {1024, 768}, 0, spp, seconds}, DeviceType::Gpu, 5, 5e9);
    };
    CHECK_FALSE(pays(256, Job{}.seconds));
    CHECK_FALSE(pays(spp_limit, 1));
    CHECK(pays(1 << 20, Job{}.seconds));
    CHECK(pays(spp_limit, Job{}.seconds));
}
