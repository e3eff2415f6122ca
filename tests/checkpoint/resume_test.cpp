#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "engine/base/files.hpp"
#include "engine/checkpoint/checkpoint.hpp"
#include "engine/io/load.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {

namespace {

namespace fs = std::filesystem;
using doctest::Contains;
using doctest::String;
using Words = std::vector<std::string>;

const std::string endless = std::to_string(spp_limit);

/// A render of the built-in scene, whose checkpoint has a folder to itself.
struct LongRender {
    static constexpr TileGrid size{200, 150};
    TemporaryFolder folder, saves;
    fs::path picture = folder / "picture.pfm", checkpoint = saves / "render.ckpt";

    static Command plain(const fs::path& output, const Words& more) {
        Words words{"render", "--size", "200x150", "--devices", "cpu", "-o", output};
        words.insert(words.end(), more.begin(), more.end());
        return equilux_command(words, {{"POCL_MAX_PTHREAD_COUNT", "3"}});
    }

    Command command(Words more) const {
        more.insert(more.end(), {"--checkpoint", checkpoint});
        return plain(picture, more);
    }

    std::string saved() const { return fs::exists(checkpoint) ? read_file(checkpoint) : ""; }

    bool is_being_saved() const {
        return std::ranges::any_of(fs::directory_iterator(saves.path()),
                                   [](const fs::path& file) { return file.extension() == ".tmp"; });
    }

    /// Resumes until every tile is past the furthest that any had reached.
    void check_that_it_ends_as_if_uninterrupted() const {
        Film film(size, 3, -20);
        std::ifstream file(checkpoint, std::ios::binary);
        read_checkpoint(file, identify_picture(builtin_scene(), 0), film);
        std::uint32_t furthest = 0;
        for (const Film::TileState& tile : film.tile_states()) {
            for (const SampleRange range : tile.samples.ranges()) furthest = std::max(furthest, range.end);
        }
        CHECK(furthest > 0);
        const std::string spp = std::to_string(furthest + 3);
        REQUIRE(run(command({"--spp", spp, "--resume", "--cpu-split", "2", "--share", "cpu0.0=20"})).code ==
                0);
        check_picture_is_that_of(spp);
    }

    void check_picture_is_that_of(const std::string& spp) const {
        REQUIRE(run(plain(folder / "whole.pfm", {"--spp", spp})).code == 0);
        CHECK((read_file(picture) == read_file(folder / "whole.pfm")));
    }
};

}  // namespace

TEST_CASE_FIXTURE(LongRender, "killed 20 times, some while saving, a render ends with the same bytes") {
    std::mt19937 random(1);
    for (int kills = 0, during_a_save = 0; kills < 20 || during_a_save < 4; ++kills) {
        REQUIRE(kills < 100);
        const std::string before = saved();
        Process render(command({"--spp", endless, "--resume", "--checkpoint-every", "0.01", "--cpu-split",
                                std::to_string(1 + kills % 3)}));
        // Every fourth may die before it has saved anything.
        if (kills % 4 != 0) render.wait_until([&] { return saved() != before; });
        if (kills % 2 == 1 && during_a_save < 4) {
            render.wait_until([&] { return is_being_saved(); });
        } else {
            std::this_thread::sleep_for(std::chrono::milliseconds(random() % 200));
        }
        render.signal(SIGKILL);
        REQUIRE(render.wait().code == -SIGKILL);
        during_a_save += kills % 4 != 0 && is_being_saved();
    }
    check_that_it_ends_as_if_uninterrupted();
    // What the kills left behind has been removed.
    CHECK(std::ranges::distance(fs::directory_iterator(saves.path())) == 1);
}

TEST_CASE_FIXTURE(LongRender, "a checkpoint that is in use is refused to a second render, by any name") {
    Process first(command({"--spp", endless, "--checkpoint-every", "0.05", "--compute-units", "cpu0=1"}));
    first.wait_until([&] { return fs::exists(checkpoint); });
    fs::create_symlink(checkpoint, folder / "link.ckpt");
    for (const fs::path& name : {checkpoint, folder / "link.ckpt"}) {
        const Outcome second = run(plain(folder / "second.pfm", {"--resume", "--checkpoint", name}));
        CHECK(second.code == 2);
        CHECK(String(second.err.c_str()) == Contains("is in use by another render"));
    }
    first.signal(SIGTERM);
    CHECK(first.wait().code == 128 + SIGTERM);
    CHECK_FALSE(fs::exists(folder / "second.pfm"));
}

TEST_CASE_FIXTURE(LongRender, "SIGINT, SIGTERM and SIGHUP save, long before the interval is over") {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        const std::string before = saved();
        Process render(command(
            {"--spp", endless, "--resume", "--checkpoint-every", "1e6", "--compute-units", "cpu0=1"}));
        render.wait_until([&] { return render.err().find("samples/s") != std::string::npos; });
        render.signal(signal);
        CHECK(render.wait().code == 128 + signal);
        CHECK((saved() != before));
    }
    check_that_it_ends_as_if_uninterrupted();
}

TEST_CASE_FIXTURE(LongRender,
                  "a finished render can be written again, or taken further, but not overwritten") {
    REQUIRE(run(command({"--spp", "5", "--resume"})).code == 0);
    const std::string finished = saved(), report = folder / "report.json";

    const Outcome refused = run(command({"--spp", "9"}));
    CHECK(refused.code == 2);
    CHECK(String(refused.err.c_str()) == Contains("add --resume"));
    const Outcome other = run(command({"--spp", "9", "--resume", "--seed", "1"}));
    CHECK(other.code == 2);
    CHECK(String(other.err.c_str()) ==
          Contains("render.ckpt: it holds another picture: --seed was 0 and is now 1"));

    fs::remove(picture);
    const Outcome again = run(command({"--spp", "5", "--resume"}));
    CHECK(again.code == 0);
    CHECK(String(again.out.c_str()) == Contains("5 spp"));
    CHECK((saved() == finished));
    check_picture_is_that_of("5");

    REQUIRE(run(command({"--spp", "9", "--resume", "--exposure", "1", "--report", report})).code == 0);
    CHECK(String(read_file(report).c_str()) ==
          Contains("\"samples\": 120000,\n  \"resumed_samples\": 150000"));
    check_picture_is_that_of("9");
}

TEST_CASE("a checkpoint of release 0.2 keeps its samples and its learned tables") {
    const TemporaryFolder folder;
    const fs::path stored = source_folder() / "tests/checkpoint";
    fs::copy_file(stored / "version2/render.ckpt", folder / "a.ckpt");
    const auto render_with = [&](const std::string& name) {
        const Outcome outcome =
            run(equilux_command({"render", stored / "version1/scene.scn", "--size", "40x32", "--spp", "160",
                                 "--exact", "--devices", "native", "--checkpoint", folder / (name + ".ckpt"),
                                 "--resume", "-o", folder / "a.pfm"}));
        REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
        return std::pair{outcome.err, read_pfm(folder / "a.pfm")};
    };
    const auto [said, resumed] = render_with("a");
    CHECK(String(said.c_str()) == Contains("at 40 spp"));
    INFO("If the tables' layout has changed, so must table_layout in engine/render/learning.cpp.");
    // Its kernels rounded otherwise. With other samples or tables, single pixels would be percents apart.
    CHECK(difference(resumed, render_with("fresh").second, 40, 32).worst < 1e-4);
}

TEST_CASE_FIXTURE(LongRender, "a damaged checkpoint or a wrong command line costs no file") {
    write_file(picture, "an earlier picture");
    write_file(checkpoint, "EQLXCKPT");
    for (const auto& [wrong, cause] : std::vector<std::pair<Command, const char*>>{
             {command({"--resume"}), "damaged: it is cut short"},
             {plain(picture, {"--resume"}), "--checkpoint"},
             {plain(picture, {"--checkpoint-every", "5"}), "--checkpoint"},
             {command({"--resume", "--checkpoint-every", "0"}), "--checkpoint-every"},
             {plain(picture, {"--checkpoint", picture}), "two different outputs"},
             {plain(picture, {"--checkpoint", saves.path(), "--resume"}), "not an ordinary file"}}) {
        const Outcome outcome = run(wrong);
        CHECK(outcome.code == 2);
        CHECK(String(outcome.err.c_str()) == Contains(cause));
    }
    CHECK(run(plain(picture, {"--checkpoint", folder / "missing/render.ckpt"})).code == 1);
    CHECK(read_file(picture) == "an earlier picture");
    CHECK(saved() == "EQLXCKPT");
}

TEST_CASE_FIXTURE(LongRender, "when no checkpoint fits, the last is kept and the render goes on") {
    Process render(command({"--spp", endless, "--checkpoint-every", "0.01"}));
    render.wait_until([&] { return fs::exists(picture); });  // refreshed by the first save
    CHECK(mean_of(read_pfm(picture)) > 0);

    const auto limit_files_to = [&](rlim_t bytes) {
        const rlimit limit{bytes, RLIM_INFINITY};
        REQUIRE(::prlimit(render.id(), RLIMIT_FSIZE, &limit, nullptr) == 0);
    };
    limit_files_to(4096);
    render.wait_until([&] { return render.err().find("previous checkpoint") != std::string::npos; });
    const std::string kept = saved();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    CHECK((saved() == kept));

    limit_files_to(RLIM_INFINITY);
    render.wait_until([&] { return render.err().find("saving works again") != std::string::npos; });
    limit_files_to(4096);
    render.signal(SIGTERM);
    CHECK(render.wait().code == 1);  // the picture does not fit either
    CHECK_FALSE(is_being_saved());
    check_that_it_ends_as_if_uninterrupted();
}

}  // namespace equilux::test
