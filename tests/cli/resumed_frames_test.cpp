#include <sys/inotify.h>
#include <unistd.h>

#include <csignal>

#include "engine/film/image_header.hpp"
#include "tests/cli/shot.hpp"

namespace equilux::test {
namespace {

struct Resumed : Shot {
    /// Frames 0 and 1 of a turntable, unless `more` says otherwise.
    Outcome resume(Words more) const {
        more.insert(more.begin(), {"--turntable", "4", "--frames", "0-1", "--resume"});
        return succeed(more);
    }
    bool skips(const Words& more) const {
        const std::string said = resume(more).out;
        REQUIRE((has(said, "0 frames written, 2 skipped") || has(said, "2 frames written")));
        return has(said, "2 skipped");
    }
    /// Written by release 0.2, with no more options than resume() gives.
    void restore_old_frames() const {
        std::filesystem::copy(
            source_folder() / "tests/cli/frames_of_0.2", path(),
            std::filesystem::copy_options::overwrite_existing | std::filesystem::copy_options::recursive);
    }
};

TEST_CASE_FIXTURE(Resumed, "--resume replaces drafts, in every format, and gives what a fresh run does") {
    for (const std::string ending : {".png", ".jpg", ".exr", ".pfm"}) {
        CAPTURE(ending);
        resume({"--spp", "1", "-o", "#" + ending});
        CHECK(has(resume({"-o", "#" + ending}).err,
                  "frame 0 was made from another scene or with other settings"));
        const Outcome again = resume({"-o", "#" + ending, "--quiet"});
        CHECK(again.err.empty());
        CHECK(skips({"-o", "#" + ending}));
        resume({"-o", "fresh#" + ending});
        CHECK(same("1" + ending, "fresh1" + ending));
    }
}

TEST_CASE_FIXTURE(Resumed, "a frame is skipped only if all that shows in it is the same") {
    for (Words change : std::vector<Words>{{"--size", "32x32"},
                                           {"--spp", "17"},
                                           {"--seed", "1"},
                                           {"--exact"},
                                           {"--noise", "0.1"},
                                           {"--time", "99"},
                                           {"--exposure", "1"},
                                           {"--tonemap", "agx"},
                                           {"--passes", "depth"},
                                           {"--layers"},
                                           {"--region", "1,1,8,8"},
                                           {"--max-depth", "3"},
                                           {"--eye", "1,0,5"},
                                           {"--environment", "0.5"},
                                           {"--transparent"},
                                           {"--shutter", "0.5"}}) {
        CAPTURE(change.front());
        resume({"-o", "#.exr"});
        change.insert(change.end(), {"-o", "#.exr"});
        CHECK_FALSE(skips(change));
        CHECK(skips(change));
    }
    resume({"-o", "#.exr"});
    CHECK(skips({"-o", "#.exr", "--devices", "cpu", "--bvh", "quick", "--checkpoint", "saved", "--report",
                 "r.json"}));
    CHECK_FALSE(skips({"-o", "#.exr", "-o", "#.png"}));
    // Frame 0 is the same picture in any turn, and at any rate.
    CHECK(has(resume({"-o", "#.exr", "--turntable", "6"}).out, "1 frame written, 1 skipped"));
    CHECK(has(resume({"-o", "#.exr", "--turntable", "6", "--fps", "3"}).out, "1 frame written, 1 skipped"));
}

TEST_CASE_FIXTURE(Resumed, "an edit to a file that the scene uses makes its frames stale") {
    write_file(*this / "card.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_file(*this / "slide.scn", "camera 0 0 3  0 0 0\nenvironment sky\nmesh card.obj\n");
    const auto summary = [&] {
        return render({"slide.scn", "--devices", "native", "--turntable", "2", "-o", "#.png", "--resume"})
            .out;
    };
    summary();
    CHECK(has(summary(), "2 skipped"));
    write_file(*this / "card.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    CHECK(has(summary(), "2 frames written"));
}

TEST_CASE_FIXTURE(Resumed, "a new name makes a frame stale only if it has masks") {
    resume({"-o", "plain#.exr"});
    resume({"-o", "masks#.exr", "--passes", "object"});
    nlohmann::json model = nlohmann::json::parse(read_file(*this / "slide.gltf"));
    for (nlohmann::json& node : model["nodes"]) node["name"] = "renamed";
    write_file(*this / "slide.gltf", model.dump());
    CHECK(skips({"-o", "plain#.exr"}));
    CHECK_FALSE(skips({"-o", "masks#.exr", "--passes", "object"}));
}

TEST_CASE_FIXTURE(Resumed, "a frame that was cut short, as a render or as a file, is never skipped") {
    Process alone(shot({"--turntable", "4", "--frames", "0", "--spp", "16777216", "-o", "0.png",
                        "--checkpoint", "saved", "--checkpoint-every", "0.05"}));
    alone.wait_until([&] { return exists(*this / "0.png"); });
    alone.signal(SIGTERM);
    alone.wait();
    CHECK_FALSE(skips({"-o", "#.png"}));

    for (const std::string ending : {".png", ".jpg", ".exr", ".pfm"}) {
        resume({"-o", "#" + ending});
        resize_file(*this / ("1" + ending), file_size(*this / ("1" + ending)) - 3);
        CHECK_MESSAGE(has(resume({"-o", "#" + ending}).out, "1 frame written, 1 skipped"), ending);
    }
}

TEST_CASE_FIXTURE(Resumed, "frames of release 0.2 are kept where all that they tell agrees, with a warning") {
    for (const std::string ending : {".png", ".jpg", ".exr", ".pfm"}) {
        CAPTURE(ending);
        restore_old_frames();
        const std::string before = read_file(*this / ("1" + ending));
        CHECK(has(resume({"-o", "#" + ending}).err,
                  "frames 0 to 1 have no record of their scene and settings"));
        CHECK((read_file(*this / ("1" + ending)) == before));
        CHECK_FALSE(skips({"-o", "#" + ending, "--size", "32x32"}));
    }
    for (const Words& change : std::vector<Words>{{"-o", "#.png", "--transparent"},
                                                  {"-o", "#.exr", "--passes", "depth"},
                                                  {"-o", "#.exr", "--layers"},
                                                  {"-o", "#.exr", "--eye", "0.01,0,5"}}) {
        restore_old_frames();
        CHECK_FALSE(skips(change));
    }
}

TEST_CASE_FIXTURE(Resumed, "the stamp of a frame is the same in every release") {
    write_file(*this / "glow.scn", glow_scene);
    REQUIRE(render({"glow.scn", "--frames", "1", "--devices", "native", "-o", "a.png"}).code == 0);
    CHECK(read_image_header(*this / "a.png").value().stamp.value() == 68601834287);
}

TEST_CASE_FIXTURE(Resumed, "a checkpointed sequence lists its folder once, and not for each frame") {
    const int watcher = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    // Like events that follow one another are merged, so the closes are watched too.
    REQUIRE(::inotify_add_watch(watcher, path().c_str(), IN_ACCESS | IN_CLOSE_NOWRITE) >= 0);
    succeed({"--frames", "0-11", "-o", "#.pfm", "--checkpoint", "saved"});
    std::string events(1 << 20, 0);
    events.resize(std::max<ssize_t>(0, ::read(watcher, events.data(), events.size())));
    ::close(watcher);
    int listings = 0;
    for (std::size_t at = 0; at < events.size();) {
        const auto* event = reinterpret_cast<const inotify_event*>(&events[at]);
        listings += event->mask == (IN_ACCESS | IN_ISDIR) ? 1 : 0;
        at += sizeof *event + event->len;
    }
    CHECK(listings == 1);
}

}  // namespace
}  // namespace equilux::test
