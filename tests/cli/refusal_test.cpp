#include <doctest/doctest.h>

#include "engine/film/image_header.hpp"
#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

/// Runs a command that would replace two files, and checks that it fails with `message` and touches nothing.
void check_refused(const Workspace& here, Command command, int code, const std::string& message) {
    command.words.insert(command.words.end(), {"-o", "old.png", "-o", "new.pfm"});
    write_file(here / "old.png", "precious");
    const Words before = here.names();
    const Outcome outcome = run(command);
    CAPTURE(message);
    CAPTURE(outcome.err);
    CHECK(outcome.code == code);
    CHECK(has(outcome.err, message));
    CHECK(outcome.out.empty());
    CHECK(here.names() == before);
    CHECK((read_file(here / "old.png") == "precious"));
}

struct Refusal {
    Words arguments;
    std::string message;
};

TEST_CASE("a wrong option is named, with its cause") {
    const Workspace here;
    write_file(here / "a.scn", glow_scene);
    for (const auto& [arguments, message] : std::vector<Refusal>{
             {{"--sample", "3"}, "--sample"},
             {{"a.scn", "b.scn"}, "b.scn"},
             {{"--size", "wide"}, "--size: found 'wide', expected WIDTHxHEIGHT"},
             {{"--size", "0x10"}, "--size: found '0'"},
             {{"--size", "10x10x10"}, "--size: found '10x10'"},
             {{"--spp", "0"}, "--spp: found '0'"},
             {{"--spp", "-3"}, "--spp: found '-3'"},
             {{"--spp", "1.5"}, "--spp: found '1.5'"},
             {{"--time", "1,5"}, "a point for any decimals"},
             {{"--time", "nan"}, "--time: found 'nan'"},
             {{"--seed", "18446744073709551616"}, "--seed: found"},
             {{"--lighting", "sunny"}, "expected classic or physical"},
             {{"--devices", "gpu99"}, "there is no 'gpu99'"},
             {{"--devices", "cpu,,gpu"}, "--devices: found 'cpu,,gpu'"},
             {{"--cpu-split", "0"}, "--cpu-split: found '0'"},
             {{"--cpu-split", "100000"}, "cannot be divided into 100000"},
             {{"--cpu-lanes", "3"}, "expected 1, 4, 8 or 16"},
             {{"-o", "a.bmp"}, "a.bmp: the name must end in"},
             {{"-o", ""}, "found an empty name"},
             {{"--report", "./old.png"}, "named for two different outputs"},
             {{"a.scn", "--report", "./a.scn"}, "a.scn is the scene"},
         }) {
        check_refused(here, here.command(arguments), 2, message);
    }
    const Outcome aimless = here.render({});
    CHECK(aimless.code == 2);
    CHECK(has(aimless.err, "add -o"));
}

TEST_CASE("a wrong scene is reported with its place") {
    const Workspace here;
    check_refused(here, here.command({"absent.scn"}), 2, "absent.scn: No such file");
    const std::string camera = "camera 0 0 9  0 0 0\n";
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "a.scn"},
             {camera + "sphere -1  0 0 0  1 1 1  0 0 0  0\n", "a.scn:2:8: found '-1'"},
             {camera + "sphere 1,5  0 0 0  1 1 1  0 0 0  0\n", "a.scn:2:8: found '1,5'"},
             {camera + "size 16000001\n", "16000000"},
             {camera + "maxdepth 1025\n", "1024"},
             {camera + "#" + std::string(70000, 'x'), "64 KiB"},
         }) {
        write_file(here / "a.scn", text);
        check_refused(here, here.command({"a.scn", "--report", "new.json"}), 2, message);
    }
}

TEST_CASE("a size past a limit is refused, and the limit named") {
    const Workspace here;
    check_refused(here, here.command({"--size", "32769x1"}), 2, "limit of 32768");
    check_refused(here, here.command({"--size", "1x4294967297"}), 2, "limit of 32768");
    check_refused(here, here.command({"--spp", "16777217"}), 2, "limit of 16777216");
    check_refused(here, here.command({"--max-depth", "1025"}), 2, "limit of 1024");
    check_refused(here, here.command({"--size", "32768x32768"}), 2, "a PNG is limited to");
}

TEST_CASE("a picture too large for the memory is refused" * doctest::skip(under_asan)) {
    const Workspace here;
    Command confined = here.command({"--size", "16000x16000"});
    confined.words.insert(confined.words.begin(), {"prlimit", "--data=1073741824"});
    check_refused(here, confined, 2, "the memory available");
}

TEST_CASE("a picture that the runtime leaves no memory to finish is refused at the start" *
          doctest::skip(under_asan)) {
    // The film and the picture alone would fit. The render could never end.
    const Workspace here;
    write_file(here / "a.scn", glow_scene);
    Command confined = here.command({"a.scn", "--size", "7680x4320", "--spp", "16777216", "--devices", "cpu"},
                                    {{"POCL_MAX_PTHREAD_COUNT", "2"}});
    confined.words.insert(confined.words.begin(), {"prlimit", "--as=2048000000"});
    check_refused(here, confined, 2, "the memory available");
}

TEST_CASE("under any limit of memory, a picture with passes is either refused at the start or written whole" *
          doctest::skip(under_asan)) {
    const Workspace here;
    write_file(here / "a.scn", glow_scene);
    here.pfm({"a.scn"});  // compiles
    std::string codes;
    for (int megabytes = 900; megabytes <= 2100 && !codes.ends_with('0'); megabytes += 100) {
        Command confined = here.command({"a.scn", "--size", "2560x1440", "--spp", "1", "--devices", "cpu",
                                         "--passes", "depth,position,object,material", "-o", "a.exr"},
                                        {{"POCL_MAX_PTHREAD_COUNT", "2"}});
        confined.words.insert(confined.words.begin(),
                              {"prlimit", "--as=" + std::to_string(megabytes) + "000000"});
        const Outcome outcome = run(confined);
        INFO(megabytes, " MB: ", outcome.err);
        CHECK((outcome.code == 0 || has(outcome.err, "with those --passes needs")));
        codes += std::to_string(outcome.code);
    }
    CHECK(codes.starts_with('2'));
    CHECK(read_image_header(here / "a.exr").value().layer_channels.size() == 1 + 3 + 12 + 12);
}

TEST_CASE("a file that claims far more than it holds is given no memory for it" * doctest::skip(under_asan)) {
    const Workspace here;
    write_file(here / "boast.scn", "size 16000000\n" + glow_scene);
    write_file(here / "boast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8192 +X 16384\n....");
    for (const auto& [arguments, message] : std::vector<Refusal>{
             {{"boast.scn"}, "found 1 of the 16000000 spheres"},
             {{"--environment", "boast.hdr"}, "the file is truncated"},
         }) {
        Command confined = here.command(arguments);
        confined.words.insert(confined.words.begin(), {"prlimit", "--data=268435456"});
        check_refused(here, confined, 2, message);
    }
}

TEST_CASE("an unwritable output is refused before anything is rendered") {
    const Workspace here;
    std::filesystem::create_directory(here / "folder.png");
    for (const auto& [option, name] : std::vector<std::pair<std::string, std::string>>{
             {"-o", "absent/a.png"},
             {"-o", "folder.png"},
             {"-o", std::string(300, 'a') + ".png"},
             {"--report", "old.png/a.json"},
             {"--trace", "absent/a.json"},
         }) {
        // Were it rendered first, this would take days.
        const Command endless = here.command({"--size", "999x999", "--spp", "16777216", option, name});
        check_refused(here, endless, 1, "cannot write " + name);
    }
}

TEST_CASE("with no OpenCL platform, the message says what to install") {
    const Workspace here;
    const Environment bare{{"OCL_ICD_VENDORS", "absent.icd"}, {"OCL_ICD_FILENAMES", std::nullopt}};
    check_refused(here, here.command({"--devices", "gpu"}, bare), 1, "no usable device");
    const Outcome listing = run(equilux_command({"devices"}, bare));
    CHECK(listing.code == 0);
    CHECK(has(listing.out, "install pocl-opencl-icd"));
    CHECK(has(run(equilux_command({"--version"}, bare)).out, "equilux "));
    const Outcome help = run(equilux_command({"render", "--help"}, bare));
    CHECK(help.code == 0);
    CHECK(has(help.out, "--spp"));
}

}  // namespace
}  // namespace equilux::test
