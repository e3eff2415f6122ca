#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

const std::string oclgrind_driver = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

std::string platforms_with(const Variables& variables) {
    const FlatJson json = run_json({"devices"}, variables).json;
    std::string names;
    for (const std::string& device : json.items("/devices")) {
        if (json.text(device + "/type") == "cpu") names += json.text(device + "/platform") + "; ";
    }
    return names;
}

/// A machine with one card on its bus, and a folder of .icd files that holds PoCL's.
struct MachineWithCard : FakeSystem {
    const std::string card = "sys/bus/pci/devices/0000:01:00.0/";

    MachineWithCard() {
        put(card + "class", "0x030200\n");
        put(card + "vendor", "0x10de\n");
        put("vendors/pocl.icd", "libpocl.so.2\n");
    }
    void bind(const std::string& driver) const {
        std::filesystem::remove(root / (card + "driver"));
        std::filesystem::create_symlink("../../drivers/" + driver, root / (card + "driver"));
    }
    Variables seen(Variables others = {}) const {
        others.insert({{"OCL_ICD_VENDORS", root / "vendors"}, {"CUDA_VISIBLE_DEVICES", std::nullopt}});
        return variables(others);
    }
    std::string reason(const Variables& others = {}) const {
        const FlatJson json = run_json({"devices"}, seen(others)).json;
        return json.has("/devices/0/reason") ? json.text("/devices/0/reason") : "";
    }
};

bool holds(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("the drivers that OCL_ICD_FILENAMES names are used, each once, beside the registered ones") {
    const TemporaryFolder none;
    const std::string pocl = "Portable Computing Language; ";
    CHECK(platforms_with({{"OCL_ICD_VENDORS", none.path()}}) == "built in; ");
    const Variables named{{"OCL_ICD_VENDORS", none.path()},
                          {"OCL_ICD_FILENAMES", "libabsent.so::libpocl.so.2"}};
    CHECK(platforms_with(named) == pocl);
    CHECK(run_render({}, named).picture == run_render({}).picture);
    CHECK(platforms_with({{"OCL_ICD_FILENAMES", "libpocl.so.2"}}) == pocl);
    CHECK(platforms_with({{"OCL_ICD_FILENAMES", oclgrind_driver + ":libpocl.so.2"}}) == pocl + "Oclgrind; ");
}

TEST_CASE("NVIDIA's library is found with no .icd file, even if the cache cannot be written") {
    const TemporaryFolder folder;
    std::filesystem::create_symlink(oclgrind_driver, folder / "libnvidia-opencl.so.1");
    Variables variables{{"OCL_ICD_VENDORS", folder.path()}, {"LD_LIBRARY_PATH", folder.path()}};
    CHECK(platforms_with(variables) == "Oclgrind; ");

    equilux::write_file(folder / "file", "");
    variables.insert({{"XDG_CACHE_HOME", folder / "file"}, {"TMPDIR", folder.path()}});
    CHECK(platforms_with(variables) == "Oclgrind; ");

    variables["OCL_ICD_VENDORS"] = "pocl.icd";
    CHECK(platforms_with(variables) == "Portable Computing Language; ");
}

TEST_CASE("a driver may set variables while another thread reads the environment") {
    const Run run = run_render({}, {{"OCL_ICD_VENDORS", SETTING_DRIVER}});
    CHECK(run.code == 0);
    CHECK_MESSAGE(run.says("lists are kept, variables are right"), run.err);
}

TEST_CASE_FIXTURE(MachineWithCard,
                  "a GPU that OpenCL lacks is listed, with the remedy" * doctest::skip(under_asan)) {
    CHECK(holds(reason(), "kernel driver is not loaded"));
    bind("nouveau");
    CHECK(holds(reason(), "kernel driver is not loaded"));
    bind("vfio-pci");
    CHECK(reason().empty());
    bind("nvidia");
    CHECK(holds(reason(), "cannot open /dev/nvidiactl; start the container with --gpus all"));
    put("dev/nvidiactl", "");
    CHECK(holds(reason(), "install NVIDIA's OpenCL driver"));
    CHECK(holds(reason({{"CUDA_VISIBLE_DEVICES", ""}}), "CUDA_VISIBLE_DEVICES=''"));
    put("vendors/nvidia.icd", "/old/libnvidia-opencl.so.1\n");
    CHECK(holds(reason(), "cannot be loaded (/old/libnvidia-opencl.so.1: "));

    std::filesystem::remove(root / "dev/nvidiactl");
    put(card + "vendor", "0x8086\n");
    put(card + "drm/renderD129/dev", "");
    CHECK(holds(reason(), "cannot open /dev/dri/renderD129"));
    put("dev/dri/renderD129", "");
    CHECK(holds(reason(), "install intel-opencl-icd"));
    put(card + "vendor", "0x1a03\n");  // a server's console
    CHECK(reason().empty());
}

TEST_CASE_FIXTURE(MachineWithCard,
                  "a working GPU does not hide another of its maker's" * doctest::skip(under_asan)) {
    for (const std::string number : {"1", "2"}) {
        const std::string amd = "sys/bus/pci/devices/0000:0" + number + ":00.0/";
        put(amd + "class", "0x030000");
        put(amd + "vendor", "0x1002");
        put_file(root / amd / "drm" / ("renderD" + number) / "dev", "");
    }
    bind("amdgpu");
    Variables rocm =
        seen({{"FAKE_GPUS", "1"}, {"FAKE_VENDOR", "rocm"}, {"OPENCL_LAYERS", FAULT_LAYER ":" VENDOR_LAYER}});
    const auto misses_one = [&] {
        return holds(run_on_pocl({"devices"}, rocm).out, "gpu1    AMD GPU (no driver)");
    };
    put("dev/dri/renderD1", "");
    CHECK_FALSE(misses_one());  // as in a container that is given one card
    put("dev/dri/renderD2", "");
    CHECK(misses_one());
    rocm["ROCR_VISIBLE_DEVICES"] = "0";
    CHECK_FALSE(misses_one());
}

TEST_CASE_FIXTURE(MachineWithCard,
                  "a render warns of a GPU that it wanted and cannot use" * doctest::skip(under_asan)) {
    const std::string warning = "warning: gpu0 (NVIDIA GPU) cannot be used: ";
    const Run run = run_render({"--quiet"}, seen());
    CHECK(run.code == 0);
    CHECK(run.says(warning));
    CHECK(run.json.items("/devices").size() == 1);
    CHECK(run_render({"--devices", "cpu", "--quiet"}, seen()).err.empty());
    CHECK(
        run_render({"--devices", "gpu"}, seen()).says("no usable device\n  gpu0 (NVIDIA GPU): its maker's"));

    const Variables listed{
        {"FAKE_GPUS", "1"}, {"FAKE_VENDOR", "nvidia"}, {"OPENCL_LAYERS", FAULT_LAYER ":" VENDOR_LAYER}};
    CHECK(reason(listed).empty());
}
