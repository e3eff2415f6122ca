// What happens when Blender is missing or misbehaves. tests/blender/blend_files_test.py uses a real one.

#include <csignal>

#include <doctest/doctest.h>

#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

class BlendWorkspace : public Workspace {
public:
    BlendWorkspace() { write_file(*this / "shot.blend", "BLENDER-v405"); }

    Command command_with(const std::string& blender, const std::string& scene = "shot.blend") const {
        return command({scene, "-o", "out.png"},
                       {{"EQUILUX_BLENDER", blender}, {"TMPDIR", temporary_.path().string()}});
    }

    /// In the script, $folder is the one that Blender is given.
    Command command_with_script(const std::string& script, const std::string& scene = "shot.blend") const {
        const std::filesystem::path file = *this / "stand in";
        write_file(file, "#!/bin/sh\nfolder=$TMPDIR\n" + script + "\n");
        std::filesystem::permissions(file, std::filesystem::perms::owner_all);
        return command_with(file.string(), scene);
    }

    bool is_tidy() const {
        return std::filesystem::is_empty(temporary_.path()) && !std::filesystem::exists(*this / "out.png");
    }

private:
    TemporaryFolder temporary_;
};

TEST_CASE("with no Blender, the message says how to get one") {
    const BlendWorkspace work;
    write_file(work / "model.usdz", "PK\3\4");
    write_file(work / "cache", "Ogawa");
    write_file(work / "room.scn", "mesh shot.blend\n");
    for (const char* scene : {"shot.blend", "model.usdz", "cache", "room.scn"}) {
        Command command = work.command_with("", scene);
        command.environment["PATH"] = work.path().string();
        const Outcome outcome = run(command);
        CAPTURE(outcome.err);
        CHECK(outcome.code == 2);
        for (const char* part : {"there is no blender on the PATH", "blender.org", "EQUILUX_BLENDER", "bpy"})
            CHECK(has(outcome.err, part));
    }
    const Outcome misnamed = run(work.command_with("/no/blender"));
    CHECK(misnamed.code == 2);
    CHECK(has(misnamed.err, "shot.blend: it is read by Blender, and EQUILUX_BLENDER's '/no/blender' cannot"));
    const Outcome unfit = run(work.command_with_script("echo \"No module named 'bpy'\" >&2; exit 1"));
    CHECK(unfit.code == 2);
    CHECK(has(unfit.err, "ended with code 1, after printing: No module named 'bpy'. Install Blender"));
    CHECK(work.is_tidy());
}

TEST_CASE("a Blender that crashes, or answers nonsense, fails the run") {
    const BlendWorkspace work;
    const Outcome crashed = run(work.command_with_script("touch \"$folder/started\"; kill -KILL $$"));
    CHECK(crashed.code == 1);
    CHECK(has(crashed.err, "shot.blend: Blender failed"));
    CHECK(has(crashed.err, "was ended by a signal"));
    const Outcome garbled = run(work.command_with_script("cd \"$folder\"; echo many words >a; mv a answer"));
    CHECK(garbled.code == 1);
    CHECK(has(garbled.err, "shot.blend: Blender's answer is cut short"));
    CHECK(work.is_tidy());
}

TEST_CASE("Blender is told to run no scripts, and gets the file's name as it is") {
    const BlendWorkspace work;
    const std::string name = "a \"b\" $(c) 'd';\n\xFF.blend";
    write_file(work / name, "BLENDER-v405");
    run(work.command_with_script("echo \"$@\" >words; printf %s \"$EQUILUX_FILE\" >name", name));
    CHECK(has(read_file(work / "words"), "--factory-startup --disable-autoexec"));
    CHECK(std::filesystem::equivalent(read_file(work / "name"), work / name));
}

TEST_CASE("Ctrl-C ends a Blender that is stuck") {
    const BlendWorkspace work;
    Process process(work.command_with_script("echo $$ >id.part; mv id.part id; exec sleep 1000"));
    process.wait_until([&] { return std::filesystem::exists(work / "id"); });
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.code == 128 + SIGINT);
    CHECK(outcome.err == "equilux: interrupted\n");
    CHECK_FALSE(std::filesystem::exists("/proc/" + std::to_string(std::stoi(read_file(work / "id")))));
    CHECK(work.is_tidy());
}

}  // namespace
}  // namespace equilux::test
