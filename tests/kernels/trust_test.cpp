#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include "engine/backends/opencl/device_context.hpp"
#include "engine/device/blocks.hpp"
#include "engine/device/kernel_runner.hpp"
#include "engine/device/launcher.hpp"
#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

/// Scenes that blow rounding errors up. They share two sets of features, and so two programs.
class AwkwardScenes {
public:
    explicit AwkwardScenes(int seed) : random_(seed) {}

    PackedScene make() { return between(0, 4) < 1 ? mirror_balls() : meshes(); }

private:
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
    double magnitude(double low, double high) { return std::pow(10, between(low, high)); }
    bool maybe() { return between(0, 2) < 1; }
    Vec3 within(double reach) {
        return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
    }
    Rgb colour() {
        const auto level = [&] { return static_cast<float>(between(0.05, 0.95)); };
        return {level(), level(), level()};
    }

    Texture fine_texture(MeshSet& set) {
        TextureImage image{64, 64};
        for (int texel = 0; texel < 64 * 64; ++texel) {
            const auto byte = [&] { return static_cast<std::uint8_t>(random_()); };
            image.texels.push_back({byte(), byte(), byte(), byte()});
        }
        Texture texture = set.texture(std::move(image));
        texture.u_row[0] = texture.v_row[1] = static_cast<float>(magnitude(0, 5));
        texture.filter = maybe() ? TextureFilter::Nearest : TextureFilter::Bilinear;
        return texture;
    }

    void place_camera(Camera& camera) {
        const double range = magnitude(0.3, maybe() ? 1 : 4);
        const Vec3 aside = maybe() ? within(1) : Vec3{};
        camera.eye = unit({aside.x, 1, aside.z}) * range;
        camera.field_of_view = std::min(60.0, 200 / range);
        camera.projection = maybe() && maybe() ? Projection::Orthographic : Projection::Perspective;
        camera.orthographic_height = 4;
    }

    PackedScene meshes() {
        MeshSet set;
        place_camera(set.scene.camera);
        set.scene.max_depth = static_cast<int>(between(1, 40));
        const Vec3 tilt = maybe() ? within(40) : Vec3{};
        // All in one plane.
        for (int layers = static_cast<int>(between(1, 4)); layers > 0; --layers) {
            MeshMaterial material = matte(colour());
            if (maybe()) material.colour_texture = fine_texture(set);
            if (maybe() && maybe()) material.normal_texture = fine_texture(set);
            if (maybe() && maybe()) material.emission = colour();
            const double size = magnitude(0, maybe() ? 0.7 : 3);
            set.add(square_mesh(), material, {{{size, 1, size}, tilt, {}}});
        }
        for (int balls = maybe() ? 12 : 0; balls > 0; --balls) {
            MeshMaterial material{.colour = {1, 1, 1}, .roughness = 0};
            (maybe() ? material.metallic : material.transmission) = 1;
            set.add(ball_mesh(6), material, {{{0.5, 0.5, 0.5}, {}, within(1.2) + Vec3{0, 0.5, 0}}});
        }
        if (maybe()) set.under_sky(colour());
        if (maybe()) set.under_sun(within(1) + Vec3{0, 1.1, 0});
        set.add(square_mesh(), glowing({9, 9, 9}), {{{0.2, 1, 0.2}, {180, 0, 0}, {3, 3, 0}}});
        PackedScene packed = set.pack();
        packed.features.sky = packed.features.sky_map = true;
        return packed;
    }

    PackedScene mirror_balls() {
        const double range = magnitude(0.7, 3);
        std::string text = fmt::format("camera 1 2 {}  0 0 0\nmaxdepth 64\nfov {}\n", range, 200 / range);
        for (int ball = 0; ball < 12; ++ball) {
            const Vec3 at = within(1.5);
            text += fmt::format("sphere 0.8  {} {} {}  0 0 0  {}\n", at.x, at.y, at.z,
                                ball % 3 == 0 ? "2  1 1 1  1.5 0 0" : "1  1 1 1");
        }
        text += fmt::format("sphere {}  0 6 0  5 5 5  0  0 0 0\n", between(0.3, 3));
        return pack_scene(scene_from(text));
    }

    std::mt19937 random_;
};

using Slot = std::vector<std::uint64_t>;

/// What a faultless device would answer.
Slot answer_to(const KnownAnswer& probes, const Job& job) {
    const kernel::Block block = probes.block(0);
    Slot slot(job.scene.features.channels * std::size_t{tile_pixels});
    for (int row = 0; row < static_cast<int>(block.height); ++row) {
        for (int column = 0; column < static_cast<int>(block.width); ++column) {
            const HostSample sample = trace_on_host(job.scene, job.scene.data, block, column, row);
            for (int channel = 0; channel < job.scene.features.channels; ++channel)
                slot[channel * tile_pixels + row * tile_side + column] = sample.values[channel];
        }
    }
    return slot;
}

Job job_of(const PackedScene& scene, std::uint64_t seed = 0) {
    return {scene, {tile_side, tile_side}, seed};
}

TEST_CASE("no good device is excluded in awkward scenes") {
    const char* const asked = std::getenv("EQUILUX_AWKWARD_SCENES");
    const int scenes = asked != nullptr ? std::stoi(asked) : 40;
    for (const Build& build : native_builds()) {
        int settled = 0;
        for (int seed = 0; seed < scenes; ++seed) {
            CAPTURE(seed);
            const auto render = [&] {
                Launcher launcher(build.device, build.device.handle, 8);
                launcher.load(job_of(AwkwardScenes(seed).make(), seed), build.device.info.compute_units);
                launcher.prove_or_settle(build.device.info.type == DeviceType::Gpu ? 64 : 1);
                launcher.submit({.spans = {{0, {0, 1}}}});
                launcher.collect();
                settled += launcher.exact() ? 1 : 0;
            };
            CHECK_NOTHROW(render());
        }
        MESSAGE(build.name, ": ", settled, " of ", scenes, " scenes needed the exact build");
        CHECK(settled <= scenes / 8);
    }
}

TEST_CASE("an error in any one channel is noticed, and in exact arithmetic so is one bit") {
    const Job job = job_of(MeshSet().add(square_mesh(), matte({0.8F, 0.5F, 0.2F})).under_sky().pack());
    const KnownAnswer probes(job, 8, nullptr);
    const Slot right = answer_to(probes, job);
    CHECK_NOTHROW(probes.check_exact(right));
    for (int channel = 0; channel < job.scene.features.channels; ++channel) {
        CAPTURE(channel);
        Slot wrong = right;
        wrong[channel * std::size_t{tile_pixels}] ^= 1;
        CHECK_THROWS_AS(probes.check_exact(wrong), Disagreement);
        CHECK_NOTHROW(KnownAnswer(probes).check_fast(wrong));
        for (std::uint64_t& sum : std::span(wrong).subspan(channel * std::size_t{tile_pixels}, tile_pixels))
            sum += sum / 50 + 1000;
        CHECK_THROWS_AS(KnownAnswer(probes).check_fast(wrong), Disagreement);
    }
}

TEST_CASE("probes that are carried over to another table judge afresh, and dark ones are not carried") {
    const Job job = job_of(MeshSet().add(square_mesh(), matte({0.8F, 0.5F, 0.2F})).under_sky().pack());
    KnownAnswer first(job, 8, nullptr);
    const Slot right = answer_to(first, job);
    first.check_fast(right);
    REQUIRE(first.is_well_lit());
    KnownAnswer next = first.under(job, std::make_shared<LearnedTable>());
    next.work_out();
    CHECK_NOTHROW(next.check_exact(right));
    CHECK_THROWS_AS(next.check_fast(Slot(right.size())), Disagreement);

    const Scene dark = scene_from("camera 0 0 10  0 0 0\nsphere 0.45  0 0 0  1 1 1  0 0 0  0");
    CHECK_FALSE(KnownAnswer(job_of(pack_scene(dark)), 8, nullptr).is_well_lit());
}

TEST_CASE("a black answer is noticed in a scene of which a hundredth is lit") {
    const PackedScene scene =
        pack_scene(scene_from("camera 0 0 10  0 0 0\nsphere 0.45  0 0 0  1 1 1  0 0 0  0"));
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        KnownAnswer probes(job_of(scene, seed), 8, nullptr);
        CHECK_THROWS_AS(probes.check_fast(Slot(3 * std::size_t{tile_pixels})), Disagreement);
    }
}

TEST_CASE("a long launch pauses, and its sums and counts are those of short ones") {
    const PackedScene scene = MeshSet().add(ball_mesh(40), matte({0.8F, 0.5F, 0.2F})).under_sky().pack();
    for (const Build& build : all_builds()) {
        CAPTURE(build.name);
        const ProgramRecipe recipe = build.recipe(scene.features);
        Device device = build.device;
        if (build.as_for_gpu) device.info.type = DeviceType::Gpu;
        DeviceContext context(device, device.handle);
        context.load_recipe(recipe);
        context.load_tables(*scene.tables);
        int pauses = 0;
        const auto add = [&](Slot& totals, SampleRange samples) {
            context.launch(scene.data, std::array{make_block({32, 32}, {0, 0, 30, 31}, samples, 0)}, {1, 1});
            const LaunchResult result = context.wait([&] { ++pauses; });
            check_tally(result);
            totals.resize(result.sums.size() + 1);
            std::ranges::transform(result.sums, totals, totals.begin(), std::plus{});
            for (const kernel::uint segments : result.counts[0].segments) totals.back() += segments;
        };
        const std::uint32_t spp = device.info.type == DeviceType::Gpu ? 64 : kernel::BLOCK_DEPTH_LIMIT;
        Slot in_pieces, at_once;
        for (std::uint32_t first = 0; first < spp; first += 2) add(in_pieces, {first, first + 2});
        CHECK(pauses == 0);
        add(at_once, {0, spp});
        CHECK(pauses > 0);
        CHECK(at_once == in_pieces);
        CHECK(at_once.back() > 30 * 31 * spp);
    }
}

TEST_CASE("very bright samples are kept whole, and those beyond the cap or not a number are counted") {
    PackedScene scene = MeshSet().add(square_mesh(), {}, {{.position{0, 9, 0}}}).under_sky().pack();
    const Build& build = native_builds().front();
    DeviceContext context(build.device, build.device.handle);
    context.load_recipe(build.recipe(scene.features));
    context.load_tables(*scene.tables);
    const auto under = [&](float sky) {
        scene.data.sky.colour = {sky, 1, 1, 0};
        kernel::Block block = make_block({1, 1}, {0, 0, 1, 1}, {0, 4}, 0);
        block.slot = 1;
        context.launch(scene.data, std::array{block}, {1, 2});
        const LaunchResult result = context.wait();
        check_tally(result);
        CHECK(result.counts[0].capped + result.counts[0].nan == 0);
        const double mean = std::ldexp(result.sums[result.sums.size() / 2], -kernel::FRACTION_BITS) / 4;
        return std::tuple(mean, result.counts[1].capped, result.counts[1].nan);
    };
    const auto [bright, capped, nan] = under(3e8F);
    CHECK(bright == doctest::Approx(3e8).epsilon(1e-6));
    CHECK(capped + nan == 0);
    CHECK(under(1e12F) == std::tuple(0x1p32, 4U, 0U));
    CHECK(under(NAN) == std::tuple(0.0, 0U, 4U));
}

}  // namespace
}  // namespace equilux::test
