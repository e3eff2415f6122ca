#include <doctest/doctest.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {
namespace {

namespace fs = std::filesystem;

/// `command` as "$@" in a line of shell.
Command in_shell(const std::string& line, Command command) {
    command.words.insert(command.words.begin(), {"sh", "-c", line, "sh"});
    return command;
}

Environment cache_in(const TemporaryFolder& folder) {
    return {{"XDG_CACHE_HOME", folder.path()}, {"POCL_CACHE_DIR", std::nullopt}};
}

TEST_CASE("SIGINT and SIGTERM write the picture so far") {
    const Workspace here;
    write_file(here / "glow.scn", glow_scene);
    for (const int signal : {SIGINT, SIGTERM}) {
        const std::string name = std::to_string(signal);
        Process process(here.command({"glow.scn", "--size", "640x480", "--spp", "16777216", "-o",
                                      name + ".pfm", "--report", "a.json"}));
        process.wait_until([&] {
            const std::string progress = process.err();
            const std::size_t last = progress.rfind(" spp");
            return last != std::string::npos && progress.substr(last - 2, 2) != " 0";
        });
        process.signal(signal);
        const Outcome outcome = process.wait();
        CHECK(outcome.code == 128 + signal);
        CHECK(has(outcome.err, "the picture is partial"));
        CHECK(mean_of(read_pfm(here / (name + ".pfm"))) == doctest::Approx(2.75 / 3));
        CHECK(has(read_file(here / "a.json"), "\"partial\": true"));
    }
}

TEST_CASE("two SIGINTs at once, as from timeout, are one request, and a later one ends the program") {
    const Workspace here;
    write_file(here / "glow.scn", glow_scene);
    // The program cannot finish writing until the pipe is read, so every signal finds it alive.
    REQUIRE(::mkfifo((here / "a.pfm").c_str(), 0600) == 0);
    Process process(here.command({"glow.scn", "--size", "640x480", "--spp", "16777216", "-o", "a.pfm"}));
    process.wait_until([&] { return has(process.err(), "samples/s"); });
    const auto interrupt = [&] {
        process.signal(SIGINT);
        // Two that are pending together would be delivered as one.
        const std::string status = "/proc/" + std::to_string(process.id()) + "/status";
        while (process.running() && !has(read_file(status), "ShdPnd:\t0000000000000000")) {
        }
    };
    interrupt();
    interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(700));
    REQUIRE(process.running());
    SUBCASE("the picture is written") {
        CHECK(read_file(here / "a.pfm").size() > 640 * 480 * 12);
        CHECK(has(process.wait().err, "the picture is partial"));
    }
    SUBCASE("the user insists") {
        interrupt();
        CHECK(process.wait().code == 130);
    }
}

TEST_CASE("under nohup, SIGHUP does not stop a render") {
    const Workspace here;
    write_file(here / "glow.scn", glow_scene);
    Process process(in_shell("exec nohup \"$@\"", here.command({"glow.scn", "--spp", "16777216", "--size",
                                                                "640x480", "-o", "a.pfm"})));
    process.wait_until([&] { return has(process.err(), "samples/s"); });
    process.signal(SIGHUP);
    const std::size_t said = process.err().size();
    process.wait_until([&] { return process.err().find("samples/s", said) != std::string::npos; });
    process.signal(SIGTERM);
    CHECK(process.wait().code == 128 + SIGTERM);
}

TEST_CASE("a signal while the kernels compile leaves no broken file") {
    const Workspace here;
    const TemporaryFolder cache;
    Process process(here.command({"--spp", "16777216", "--time", "60", "-o", "a.pfm"}, cache_in(cache)));
    process.wait_until([&] {
        std::error_code changing;
        for (fs::recursive_directory_iterator entry(cache.path(), changing), end; entry != end;
             entry.increment(changing)) {
            if (entry->path().extension() == ".cl" || entry->path().extension() == ".program") return true;
        }
        return false;
    });
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    // Before it has a handler the program simply dies, which a shell reports as 130 too.
    CHECK((outcome.code == 130 || outcome.code == -SIGINT));
    CHECK(here.names() == (has(outcome.err, "the picture is partial") ? Words{"a.pfm"} : Words{}));
}

TEST_CASE("a copy of the program runs from any folder, with any names") {
    const Workspace here;
    const fs::path folder = here / "mes scènes 光";
    fs::create_directory(folder);
    fs::copy_file(program_path(), folder / "equi lux");
    fs::copy_file(source_folder() / "scenes/cornell.scn", folder / "boîte {0} %s.SCN");
    const std::string expected = here.pfm({});
    for (const Words& scene : {Words{}, Words{"boîte {0} %s.SCN"}}) {
        Command command = here.command(scene, {{"LC_ALL", "C"}});
        command.words[0] = folder / "equi lux";
        command.words.insert(command.words.end(),
                             {"--devices", "cpu", "-o", "[ü, {}] 'a'.PFM", "-o", "é.png"});
        command.folder = folder;
        const Outcome outcome = run(command);
        CHECK(outcome.code == 0);
        CHECK(has(outcome.out, "[ü, {}] 'a'.PFM"));
        CHECK((read_file(folder / "[ü, {}] 'a'.PFM") == expected));
        CHECK(read_file(folder / "é.png").starts_with("\x89PNG"));
    }
}

TEST_CASE("a home that cannot be written is no obstacle") {
    const Workspace here;
    write_file(here / "glow.scn", glow_scene);
    // Permissions do not stop root, but nobody can make a folder inside a file.
    const Environment homeless{{"HOME", here / "glow.scn"},
                               {"TMPDIR", here.path()},
                               {"XDG_CACHE_HOME", std::nullopt},
                               {"POCL_CACHE_DIR", std::nullopt}};
    CHECK((here.pfm({"glow.scn"}, homeless) == here.pfm({"glow.scn"})));
}

TEST_CASE("two renders fill one cache at once, and a damaged cache is rebuilt") {
    const Workspace here;
    const TemporaryFolder cache;
    write_file(here / "glow.scn", glow_scene);
    const std::string expected = here.pfm({"glow.scn"});
    Process first(here.command({"glow.scn", "--devices", "cpu", "-o", "first.pfm"}, cache_in(cache)));
    CHECK((here.pfm({"glow.scn"}, cache_in(cache)) == expected));
    CHECK(first.wait().code == 0);
    CHECK((read_file(here / "first.pfm") == expected));

    REQUIRE_FALSE(fs::is_empty(cache / "equilux"));
    for (const auto& entry : fs::directory_iterator(cache / "equilux")) {
        if (entry.is_regular_file()) fs::resize_file(entry.path(), entry.file_size() / 2);
    }
    CHECK((here.pfm({"glow.scn"}, cache_in(cache)) == expected));
}

TEST_CASE("results go to standard output, and the rest to standard error") {
    const Workspace here;
    const Outcome usual = here.render({"-o", "a.png"});
    CHECK(usual.out.starts_with("a.png: 40x30, 4 spp"));
    CHECK_FALSE(has(usual.err, "\r"));

    write_file(here / "spare.scn", "size 1\n" + glow_scene + "sphere 1  0 0 0  0 0 0  1 1 1  0\n");
    const Outcome quiet = here.render({"spare.scn", "--quiet", "-o", "a.png"});
    CHECK(quiet.code == 0);
    CHECK(quiet.out.empty());
    CHECK(quiet.err.starts_with("equilux: warning: spare.scn"));
}

TEST_CASE("a terminal gets a progress bar, which is then cleared") {
    const Workspace here;
    const std::string line = R"("$PROGRAM" render --size 40x30 --time 0.3 -o a.png)";
    const Outcome outcome = run({{"script", "-qec", line, "/dev/null"},
                                 {{"PROGRAM", program_path()}, {"SHELL", "/bin/sh"}},
                                 here.path()});
    CHECK(outcome.code == 0);
    CHECK(has(outcome.out, "\r["));
    CHECK(has(outcome.out, "\r\x1b[Ka.png: 40x30"));
}

TEST_CASE("a closed pipe does not cost the picture") {
    const Workspace here;
    Command command = here.command({"-o", "a.pfm"});
    command.closed_pipe = true;
    CHECK(run(command).code == 0);
    CHECK(mean_of(read_pfm(here / "a.pfm")) > 0.05);
}

TEST_CASE("a full disk is a failure, and does not cost the other files") {
    const Workspace here;
    const Outcome outcome = here.render({"--report", "/dev/full", "-o", "a.pfm"});
    CHECK(outcome.code == 1);
    CHECK(has(outcome.err, "cannot write /dev/full: No space left"));
    CHECK(read_pfm(here / "a.pfm").width == 40);

    const Outcome listing = run(in_shell(R"("$@" >/dev/full)", equilux_command({"devices", "--json"})));
    CHECK(listing.code == 1);
    CHECK(has(listing.err, "No space left"));
}

TEST_CASE("an EXR is the same through a pipe, and one that does not fit leaves the old file") {
    const Workspace here;
    REQUIRE(here.render({"-o", "a.exr"}).code == 0);
    const std::string whole = read_file(here / "a.exr");
    REQUIRE(::mkfifo((here / "pipe.exr").c_str(), 0600) == 0);
    Process piped(here.command({"-o", "pipe.exr"}));
    CHECK((read_file(here / "pipe.exr") == whole));
    CHECK(piped.wait().code == 0);

    const Outcome outcome =
        run(in_shell(R"(ulimit -f 4; "$@")", here.command({"--devices", "native", "-o", "a.exr"})));
    CHECK(outcome.code == 1);
    CHECK(has(outcome.err, "cannot write a.exr"));
    CHECK((read_file(here / "a.exr") == whole));
}

TEST_CASE("a report on standard output takes its place in a log") {
    const Workspace here;
    const Command command = here.command({"-o", "a.png", "--report", "/dev/stdout"});
    const std::string log = run(in_shell(R"(echo before; "$@"; echo after)", command)).out;
    CHECK(log.starts_with("before\n{\n"));
    CHECK(has(log, "}\na.png: 40x30"));
    CHECK(log.ends_with("after\n"));
}

}  // namespace
}  // namespace equilux::test
