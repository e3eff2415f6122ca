#include <doctest/doctest.h>
#include <sched.h>
#include <sys/times.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <thread>

#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"

namespace equilux::test {

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Json = nlohmann::json;

const Words picture{"render", "box.scn", "--size", "200x150", "--devices", "cpu", "-o", "out.pfm"};
const Words saving{"--checkpoint", "out.ckpt", "--checkpoint-every", "0.1", "--resume"};

Words operator+(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

int count(const std::string& text, const std::string& part) {
    int found = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
    return found;
}

/// Ranks on this machine. Only rank 0 starts in the folder, so the others cannot see the scene.
struct Ranks {
    TemporaryFolder folder;
    Words launcher_options{"--bind-to", "none", "-n", "3"};
    std::string on_other_ranks = "true";  ///< A shell command.

    Ranks() { fs::copy(source_folder() / "scenes/cornell.scn", folder / "box.scn"); }

    Command command(const Words& arguments) const {
        const std::string script =
            "echo $$ > pid$OMPI_COMM_WORLD_RANK; [ $OMPI_COMM_WORLD_RANK = 0 ] || { cd /; " + on_other_ranks +
            "; }; exec \"$0\" \"$@\"";
        // Plain shared memory, which works in any container.
        const Words mpirun{"mpirun",
                           "--allow-run-as-root",
                           "--oversubscribe",
                           "--mca",
                           "pml",
                           "ob1",
                           "--mca",
                           "btl",
                           "self,vader",
                           "--mca",
                           "btl_vader_single_copy_mechanism",
                           "none"};
        return {mpirun + launcher_options + Words{"sh", "-c", script, program_path().string() + "-mpi"} +
                    arguments,
                {},
                folder.path()};
    }

    pid_t process_of(int rank) const { return std::stoi(read_file(folder / ("pid" + std::to_string(rank)))); }
    Json json(const char* name) const { return Json::parse(read_file(folder / name)); }

    void await_samples(Process& job) const {
        job.wait_until([&] { return fs::exists(folder / "out.pfm"); });
    }

    std::string alone(const Words& arguments) const {
        Command one = equilux_command(picture + arguments);
        one.folder = folder.path();
        REQUIRE(run(one).code == 0);
        std::string bytes = read_file(folder / "out.pfm");
        fs::remove(folder / "out.pfm");
        return bytes;
    }
};

double cpu_seconds_of_children() {
    tms times{};
    ::times(&times);
    return static_cast<double>(times.tms_cutime + times.tms_cstime) /
           static_cast<double>(::sysconf(_SC_CLK_TCK));
}

/// A render that needs four seconds of one core, whatever the machine and its load, and its bytes from one
/// process.
struct Reference {
    Words spp;
    std::string bytes;

    Reference() {
        const Ranks ranks;
        ranks.alone({"--spp", "1"});  // compiles
        const double before = cpu_seconds_of_children();
        ranks.alone({"--spp", "500"});
        const double seconds = cpu_seconds_of_children() - before;
        spp = {"--spp", std::to_string(static_cast<int>(500 * 4 / seconds) + 1)};
        bytes = ranks.alone(spp);
    }
};

const Reference& reference() {
    static const Reference made;
    return made;
}

double cpu_seconds_of(pid_t process) {
    clockid_t clock = 0;
    timespec time{};
    REQUIRE(::clock_getcpuclockid(process, &clock) == 0);
    REQUIRE(::clock_gettime(clock, &time) == 0);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

TEST_CASE("ranks trace their own photons, and give the bytes of one process") {
    const Ranks ranks;
    write_file(ranks.folder / "box.scn",
               "camera 0 3 4  0 0 0\nlamp point intensity 9 at 0 3 0\nsphere 1 0 1.2 0  0 0 0  1 1 1  2\n"
               "sphere 1e3 0 -1e3 0  0 0 0  0.5 0.5 0.5  0\n");
    const Words native{"--spp", "32", "--devices", "native"};
    const std::string alone = ranks.alone(native);
    CHECK(alone != ranks.alone(native + Words{"--light-paths", "never"}));
    const Outcome outcome =
        run(ranks.command(picture + native + Words{"--share", "rank1.cpu0=40", "--report", "out.json"}));
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    CHECK(ranks.json("out.json")["devices"][1]["samples"] > 0);
    CHECK(read_file(ranks.folder / "out.pfm") == alone);
}

TEST_CASE_FIXTURE(Ranks, "three ranks, one slowed, give the bytes of one process, with unequal shares") {
    Process job(
        command(picture + reference().spp + saving +
                Words{"--compute-units", "cpu0=1", "--report", "report.json", "--trace", "trace.json"}));
    await_samples(job);
    const pid_t slowed = process_of(2);
    job.wait_until([&] {
        if (fs::exists(folder / "report.json")) return true;
        ::kill(slowed, SIGSTOP);
        std::this_thread::sleep_for(60ms);
        ::kill(slowed, SIGCONT);
        return false;
    });
    const Outcome outcome = job.wait();
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    CHECK((read_file(folder / "out.pfm") == reference().bytes));
    CHECK_FALSE(has(outcome.err, "--bind-to"));

    const Json report = json("report.json"), &devices = report["devices"];
    const std::string trace = json("trace.json").dump();
    REQUIRE(devices.size() == 3);
    std::vector<double> samples;
    for (const Json& device : devices) {
        CHECK(device["id"] == "rank" + std::to_string(samples.size()) + ".cpu0");
        CHECK(device["compute_units"] == 1);
        CHECK(device.contains("host"));
        CHECK(count(trace, "\"device\":" + device["id"].dump()) > 1);
        samples.push_back(device["samples"]);
    }
    CHECK(samples[0] + samples[1] + samples[2] == report["samples"]);
    CHECK(samples[2] < 0.8 * std::min(samples[0], samples[1]));
}

TEST_CASE_FIXTURE(Ranks,
                  "remote ranks learn the same tables, and stop at a noise level with the same bytes") {
    const std::string model = source_folder() / "scenes/still-life.glb";
    write_file(folder / "box.scn", "mesh \"" + model + "\"\n");
    const Words limits{"--noise", "0.05", "--spp", "48"};
    const std::string expected = alone(limits);
    alone(limits + saving + Words{"--spp", "21"});
    fs::remove(folder / "out.pfm");
    const Outcome outcome = run(command(picture + limits + saving + Words{"--devices", "rank1,rank2"}));
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    CHECK((read_file(folder / "out.pfm") == expected));
}

TEST_CASE_FIXTURE(Ranks, "a stalled rank's work is reissued, and it cannot keep the job from ending") {
    Process job(command(picture + reference().spp + saving + Words{"--compute-units", "cpu0=1"}));
    await_samples(job);
    ::kill(process_of(1), SIGSTOP);
    const Outcome outcome = job.wait();
    CHECK(outcome.code == 0);
    CHECK((read_file(folder / "out.pfm") == reference().bytes));
    CHECK(has(outcome.err, "rank 1 does not answer"));
}

TEST_CASE_FIXTURE(Ranks, "a dead rank ends the job, and one process can finish it") {
    Process job(command(picture + reference().spp + saving + Words{"--compute-units", "cpu0=1"}));
    await_samples(job);
    ::kill(process_of(2), SIGKILL);
    CHECK(job.wait().code != 0);
    CHECK((alone(reference().spp + saving) == reference().bytes));
}

TEST_CASE_FIXTURE(Ranks, "ranks that wait do not spin, and a signal to any rank saves and stops the job") {
    int signal = SIGTERM;
    SUBCASE("SIGTERM") {}
    SUBCASE("SIGHUP") {
        signal = SIGHUP;
    }
    Process job(command({"render", "--size", "200x150", "--time", "1e6", "--devices", "rank1.cpu", "-o",
                         "out.pfm", "--checkpoint", "out.ckpt", "--checkpoint-every", "1e6"}));
    job.wait_until([&] { return has(job.err(), "samples/s"); });
    const auto used = [&] {
        return std::array{cpu_seconds_of(process_of(0)) + cpu_seconds_of(process_of(2)),
                          cpu_seconds_of(process_of(1))};
    };
    const auto before = used();
    job.wait_until([&] { return used()[1] > before[1] + 1; });
    CHECK(used()[0] - before[0] < 0.5);

    ::kill(process_of(2), signal);
    CHECK(job.wait().code == 143);
    CHECK(fs::exists(folder / "out.ckpt"));
    CHECK(fs::exists(folder / "out.pfm"));
}

TEST_CASE_FIXTURE(Ranks, "the manual's Slurm script saves and requeues when its time is nearly up") {
    const std::string manual = read_file(source_folder() / "docs/clusters.md");
    const std::size_t start = manual.find("#!/bin/bash");
    write_file(folder / "job", manual.substr(start, manual.find("```", start) - start));
    fs::rename(folder / "box.scn", folder / "scene.scn");
    const std::string stand_ins = R"(
        scontrol() { echo "$@" > scontrol; }
        mpirun() { exec mpirun --allow-run-as-root --oversubscribe -n 2 --mca pml ob1 --mca btl self,vader \
                   --mca btl_vader_single_copy_mechanism none "$@" --size 200x150; }
        PATH=$1:$PATH; source ./job)";
    Process job({{"bash", "-c", stand_ins, "bash", program_path().parent_path()},
                 {{"SLURM_JOB_ID", "7"}},
                 folder.path()});
    job.wait_until([&] { return has(job.err(), "samples/s"); });
    job.signal(SIGUSR1);
    const Outcome outcome = job.wait();
    CAPTURE(outcome.err);
    // The ranks ended by themselves, so they had as long as they needed.
    CHECK(has(outcome.err, "Exit code:    143"));
    CHECK(has(outcome.err, "the picture is partial"));
    CHECK(fs::exists(folder / "final.ckpt"));
    CHECK(read_file(folder / "scontrol") == "requeue 7\n");
}

TEST_CASE_FIXTURE(Ranks, "another rank's built-in device takes the place of its OpenCL CPU") {
    on_other_ranks = "export FAULT=build OPENCL_LAYERS='" FAULT_LAYER "'";
    const Outcome outcome =
        run(command(picture + Words{"--spp", "2", "--devices", "rank2", "--report", "report.json"}));
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    CHECK(json("report.json")["devices"][1]["id"] == "rank2.cpu0.native");
    const std::string bytes = read_file(folder / "out.pfm");
    CHECK((bytes == alone({"--spp", "2", "--devices", "native"})));
}

TEST_CASE_FIXTURE(Ranks, "a rank's binding is seen without any word from the launcher" *
                             doctest::skip(std::thread::hardware_concurrency() < 2)) {
    Command bound = equilux_command(picture + Words{"--spp", "1"});
    bound.words.front() += "-mpi";
    bound.words.insert(bound.words.begin(), {"taskset", "-c", std::to_string(::sched_getcpu())});
    bound.folder = folder.path();
    CHECK(has(run(bound).err, "rank 0 is bound to only 1 of"));
}

TEST_CASE_FIXTURE(Ranks, "a sequence on another rank has the frames that one process gives") {
    const Words shot{"render", source_folder() / "tests/cli/slide.gltf", "--size", "32x16", "--spp", "16"};
    REQUIRE(run(command(shot + Words{"--frames", "0-5", "--devices", "rank1.native", "-o", "#.pfm"})).code ==
            0);
    REQUIRE(
        run(equilux_command(shot + Words{"--frames", "4", "--devices", "native", "-o", folder / "alone.pfm"}))
            .code == 0);
    CHECK((read_file(folder / "4.pfm") == read_file(folder / "alone.pfm")));
    CHECK((read_file(folder / "4.pfm") != read_file(folder / "5.pfm")));
}

TEST_CASE_FIXTURE(Ranks, "bad input ends every rank with one message") {
    write_file(folder / "bad.scn", "camera 1 2\n");
    for (const auto& [arguments, message] : std::vector<std::pair<Words, std::string>>{
             {{"render", "bad.scn", "-o", "out.pfm"}, "bad.scn:1:11"},
             {picture + Words{"--devices", "rank2.gpu99"}, "rank 2: --devices: there is no 'gpu99'"},
             {picture + Words{"--work-group", "rank1.cpu0=60000"}, "rank1.cpu0: a work-group of 60000"},
             {{"bench"}, "only renders"}}) {
        const Outcome outcome = run(command(arguments));
        CAPTURE(outcome.err);
        CHECK(outcome.code == 2);
        CHECK(count(outcome.err, "equilux:") == 1);
        CHECK(has(outcome.err, message));
        CHECK_FALSE(fs::exists(folder / "out.pfm"));
    }
}

TEST_CASE_FIXTURE(Ranks, "a rank whose kernels differ by one letter is refused") {
    std::string program = read_file(program_path().string() + "-mpi");
    program.at(program.find("__kernel void render")) = 'x';
    write_file(folder / "other", program);
    fs::permissions(folder / "other", fs::perms::owner_all);
    on_other_ranks = "exec '" + (folder / "other").string() + "'";
    const Outcome outcome = run(command(picture));
    CAPTURE(outcome.err);
    CHECK(outcome.code == 2);
    CHECK(count(outcome.err, "(build ") == 2);
}

TEST_CASE_FIXTURE(
    Ranks, "a rank with no OpenCL uses the built-in device, and Open MPI's default binding gets a warning") {
    launcher_options = {"-n", "2"};
    on_other_ranks = "export OCL_ICD_VENDORS=/nonexistent";
    const Outcome outcome = run(command(picture + Words{"--spp", "2", "--report", "report.json"}));
    CAPTURE(outcome.err);
    CHECK(outcome.code == 0);
    CHECK(count(outcome.err, "is left out") == 0);
    CHECK(json("report.json").at("devices").size() == 2);
    // Open MPI does not bind when it has fewer cores than ranks.
    const Outcome binding = run({{"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", "env"}});
    CHECK(count(outcome.err, "--bind-to none") == (has(binding.out, "bound_at_launch") ? 1 : 0));
}

}  // namespace equilux::test
