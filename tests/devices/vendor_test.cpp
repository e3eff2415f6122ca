#include <doctest/doctest.h>

#include <filesystem>
#include <map>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

const std::map<std::string, std::string> products{{"rocm", "AMD Instinct MI300X (gfx942)"},
                                                  {"intel", "Intel(R) Data Center GPU Max 1550"},
                                                  {"apple", "Apple M2"}};

/// None of these runtimes lists the CPU. Only Intel's has a device after its GPUs, the emulator.
Variables vendor_gpus(const std::string& vendor, int gpus) {
    Variables variables = fake_gpus(vendor == "intel" ? gpus : gpus - 1);
    variables["FAKE_GPUS"] = std::to_string(gpus);
    variables["FAKE_VENDOR"] = vendor;
    variables["OPENCL_LAYERS"] = FAULT_LAYER ":" VENDOR_LAYER;
    return variables;
}

int gpus_at_work(const Run& run) {
    int gpus = 0;
    for (const std::string& device : run.json.items("/devices"))
        gpus += run.json.text(device + "/type") == "gpu" && run.json.number(device + "/samples") > 0 ? 1 : 0;
    return gpus;
}

const Arguments everyone_works{"--exact", "--size", "400x300", "--spp", "8", "--work-group", "32"};

const std::string& expected_picture() {
    static const std::string picture = run_render({"--exact", "--size", "400x300", "--spp", "8"}).picture;
    REQUIRE_FALSE(picture.empty());
    return picture;
}

/// Four ranks on this host. `prepare` is a shell command for each, which knows its $RANK.
Run on_four_ranks(const Variables& variables, const std::string& prepare) {
    Arguments arguments = everyone_works;
    arguments.insert(arguments.end(), {"--devices", "gpu", "--share", "gpu=1"});
    return run_render(
        arguments, variables,
        {"mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "4", "--mca", "pml",
         "ob1", "--mca", "btl", "self,vader", "--mca", "btl_vader_single_copy_mechanism", "none", "sh", "-c",
         "RANK=$OMPI_COMM_WORLD_RANK; " + prepare + "; exec \"$0-mpi\" \"$@\""});
}

}  // namespace

TEST_CASE("each maker's GPUs are listed, named and used, alone and in fours, beside the built-in CPU") {
    for (const auto& [vendor, product] : products) {
        for (const int gpus : {1, 4}) {
            INFO(gpus, " of ", std::string(product));
            Arguments arguments = everyone_works;
            arguments.insert(arguments.end(), {"--share", "all=1"});
            const Run run = run_render(arguments, vendor_gpus(vendor, gpus));
            INFO(run.err);
            REQUIRE(run.json.items("/devices").size() == gpus + 1);
            CHECK(run.json.text("/devices/0/name") == product);
            CHECK(gpus_at_work(run) == gpus);
            CHECK(run.json.text("/devices/" + std::to_string(gpus) + "/id") == "cpu0");
            CHECK(run.json.number("/devices/" + std::to_string(gpus) + "/samples") > 0);
            CHECK(run.picture == expected_picture());
        }
    }
}

TEST_CASE("an FPGA emulator is no GPU, and is not used") {
    const FlatJson json = run_json({"devices"}, vendor_gpus("intel", 1)).json;
    CHECK(json.text("/devices/2/id") == "cpu1");
    CHECK(json.text("/devices/2/reason") == "it only emulates an FPGA on the CPU");
}

TEST_CASE("only NVIDIA's cards from Volta on are given the work-group barrier") {
    for (const auto& [capability, barrier] :
         {std::pair{"5", false}, {"6", false}, {"7", true}, {"12", true}}) {
        Variables variables = vendor_gpus("nvidia", 1);
        variables.insert({{"FAKE_CAPABILITY", capability}, {"FAULT", "build"}});
        const Run run =
            run_render({source_folder() / "scenes/still-life.glb", "--devices", "gpu"}, variables);
        INFO(capability, ": ", run.err);
        CHECK(run.says("-DON_NVIDIA=1"));
        CHECK(run.says("-DSHADES_TOGETHER=1") == barrier);
    }
}

TEST_CASE("under MPI each of four GPUs is used once, whether every rank sees all or one" *
          doctest::skip(!std::filesystem::exists(program_path().string() + "-mpi"))) {
    const auto check = [](const Run& run) {
        INFO(run.err);
        CHECK(run.json.items("/devices").size() == 4);
        CHECK(gpus_at_work(run) == 4);
        CHECK(run.picture == expected_picture());
    };
    for (const auto& [vendor, product] : products) check(on_four_ranks(vendor_gpus(vendor, 4), "true"));
    check(on_four_ranks(vendor_gpus("rocm", 1), "export ROCR_VISIBLE_DEVICES=$RANK"));
    check(on_four_ranks(vendor_gpus("intel", 1), "export ZE_AFFINITY_MASK=$RANK"));
}
