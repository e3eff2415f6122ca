#include <doctest/doctest.h>

#include "engine/render/batch.hpp"
#include "tests/render/synthetic.hpp"

using namespace equilux;
using namespace equilux::test;

namespace {

struct Learning {
    std::shared_ptr<SyntheticLearner> learner = std::make_shared<SyntheticLearner>();
    Job job = synthetic_job(64, learner);
};

}  // namespace

TEST_CASE_FIXTURE(Learning, "learning gives the same sums for any workers, even late and lost ones") {
    const auto expected = reference_film(job);
    CHECK_FALSE(same_sums(*expected, *render_synthetic(synthetic_job(64), {{}})));
    CHECK(same_sums(*expected, *render_synthetic(job, {{}})));
    CHECK(same_sums(*expected, *render_synthetic(job, {{2e7}, {4e5}})));
    for (int lease = 0; lease < 6; ++lease) {
        CAPTURE(lease);
        const auto film =
            render_synthetic(job, {{5e6}, {5e6, lease}, {.rate = 5e6, .slow_lease = lease}, {1e6}});
        CHECK(same_sums(*expected, *film));
        // Repeated work is not counted twice.
        CHECK(film->summary().counts.capped == 64 * job.size.count());
        CHECK(film->summary().counts.nan == 128 * job.size.count());
    }
}

TEST_CASE_FIXTURE(Learning, "and after a resume from any moment") {
    std::vector<std::string> checkpoints;
    render_synthetic(job, {{3e6}, {2e6}}, nullptr,
                     [&](const Film& film) { checkpoints.push_back(checkpoint_of(film)); });
    for (const std::uint32_t spp : {3, 4, 8, 12, 16, 18, 30, 44, 50})
        checkpoints.push_back(checkpoint_of(*render_synthetic(synthetic_job(spp, learner), {{}})));
    const auto expected = reference_film(job);
    for (std::size_t i = 0; i < checkpoints.size(); i += 1 + (checkpoints.size() - i) / 20) {
        CAPTURE(i);
        const auto film = render_synthetic(job, {{}}, film_from(checkpoints[i], job));
        CHECK(same_sums(*expected, *film));
        CHECK(film->summary().counts.nan == 128 * job.size.count());
    }
}

TEST_CASE_FIXTURE(Learning, "a table is built only if some sample will use it") {
    for (const auto& [spp, tables] : {std::pair{8, 0}, {9, 1}, {48, 2}, {49, 3}}) {
        learner->tables_built = 0;
        render_synthetic(synthetic_job(spp, learner), {{}, {}});
        CHECK(learner->tables_built == tables);
    }
    learner->tables_built = 0;
    job.learns = false;
    CHECK(same_sums(*render_synthetic(job, {{}}), *render_synthetic(synthetic_job(64), {{}})));
    CHECK(learner->tables_built == 0);
}

TEST_CASE_FIXTURE(
    Learning,
    "only a final render with nothing but a time limit leaves out a table that would come too late") {
    const auto learns_third_table = [&](const Job& timed) {
        const auto film = make_film(timed);
        const auto render = synthetic_render({{}});
        run_batch(*render, timed,
                  {.on_progress = [](const RenderStatus& status) { return status.spp < 64; }, .film = film});
        render->stop();
        const auto [lock, record] = film->learning();
        return record.learned.size() == 3 || std::ranges::any_of(record.totals, std::identity{});
    };
    job.spp = spp_limit;
    job.seconds = 600;
    job.is_final = true;
    CHECK(learns_third_table(job));
    learner->plan.back().first_use = spp_limit / 2;
    CHECK_FALSE(learns_third_table(job));
    job.spp = spp_limit - 1;
    CHECK(learns_third_table(job));
    job.spp = spp_limit;
    job.is_final = false;
    CHECK(learns_third_table(job));
}

TEST_CASE_FIXTURE(Learning, "a table with no counters ends learning, also across a resume") {
    learner->last_stage = 0;
    const auto begun = render_synthetic(synthetic_job(12, learner), {{}, {}});
    const auto film = render_synthetic(job, {{}, {}}, film_from(checkpoint_of(*begun), job));
    CHECK(learner->tables_built == 1);
    CHECK(same_sums(*film, *reference_film(job)));
}

TEST_CASE_FIXTURE(Learning, "a checkpoint keeps only the tables that are still needed") {
    const auto film = film_from(checkpoint_of(*render_synthetic(job, {{}})), job);
    const auto [lock, record] = film->learning();
    REQUIRE(record.learned.size() == 3);
    CHECK((!record.learned[0].table && !record.learned[1].table && record.learned[2].table));
    CHECK(record.totals.empty());
}

TEST_CASE_FIXTURE(Learning, "a picture begun without learning keeps its samples, and learns after them") {
    job.spp = 100;
    const auto film = render_synthetic(job, {{}, {}}, render_synthetic(synthetic_job(27), {{}}));
    CHECK(same_sums(*film, *reference_film(job, 32)));
}

TEST_CASE_FIXTURE(Learning, "restarts in the middle of learning leave no trace") {
    const std::unique_ptr<Render> render = synthetic_render({{}, {5e6}});
    for (int restart = 0; restart < 20; ++restart) {
        render->start(job);
        while (render->status().spp < static_cast<std::uint32_t>(restart)) render->wait(0.0005);
    }
    REQUIRE(run_batch(*render, job).state == RenderState::Complete);
    CHECK(same_sums(*render->film(), *reference_film(job)));
}

TEST_CASE_FIXTURE(Learning, "if a table cannot be built, the render goes on with the last one, and says so") {
    learner->failing_stage = 1;
    const RenderStatus status = run_batch(*synthetic_render({{}}), job);
    CHECK(status.spp == 64);
    const std::vector<std::string> warnings = picture_warnings(status);
    REQUIRE(warnings.size() == 3);
    CHECK(warnings[1] == "1536 samples were not a number (NaN), and were left black");
    CHECK(warnings[2].ends_with("no room for the table"));
}

TEST_CASE_FIXTURE(Learning, "a noise level gives the same sums for any workers, and after a resume") {
    job.spp = spp_limit;
    job.adaptation.noise = 0.00025;
    for (const bool learns : {true, false}) {
        CAPTURE(learns);
        job.learns = learns;
        const auto expected = render_synthetic(job, {{2e8}});
        const Film::Summary summary = expected->summary();
        CHECK(summary.worst_noise.value_or(1) <= job.adaptation.noise);
        CHECK(summary.most_samples >= 8 * summary.fewest_samples);

        std::vector<std::string> checkpoints;
        const auto save = [&](const Film& film) { checkpoints.push_back(checkpoint_of(film)); };
        CHECK(same_sums(*expected, *render_synthetic(job, {{}, {2e7, 9}, {1e6, -1, 3}}, nullptr, save)));
        for (const std::uint32_t spp : {5, 16, 100}) {
            Job shorter = job;
            shorter.spp = spp;
            save(*render_synthetic(shorter, {{2e8}}));
        }
        for (std::size_t i = 0; i < checkpoints.size(); i += 1 + (checkpoints.size() - i) / 5)
            CHECK(same_sums(*expected, *render_synthetic(job, {{2e8}}, film_from(checkpoints[i], job))));
    }
}

TEST_CASE_FIXTURE(Learning, "a picture that was not measured can be taken on to a noise level") {
    const auto begun = render_synthetic(synthetic_job(45, learner), {{}});
    job.spp = spp_limit;
    job.adaptation.noise = 0.00025;
    CHECK(render_synthetic(job, {{2e8}}, begun)->summary().worst_noise.value_or(1) <= job.adaptation.noise);
}

TEST_CASE_FIXTURE(Learning, "dealing by need changes nothing if the render reaches its spp") {
    job.spp = 300;
    job.adaptation.by_need = true;
    CHECK(same_sums(*render_synthetic(job, {{}, {}}), *reference_film(job)));
}

TEST_CASE_FIXTURE(Learning, "a timed render learns without its clean tiles, and can be taken on to an spp") {
    learner->plan.push_back({{128, 1024}, 1024});
    job.size = {384, 32};
    job.spp = spp_limit;
    job.adaptation.by_need = true;
    const std::unique_ptr<Render> render = synthetic_render({{2e7}, {1e7}});
    render->start(job);
    while (learner->tables_built < 4) render->wait(0.001);
    render->stop();
    const std::shared_ptr<Film> film = film_from(checkpoint_of(*render->film()), job);
    CHECK(film->spp() < 1024);
    job.spp = 1100;
    render_synthetic(job, {{2e8}}, film);
    for (const Film::TileState& tile : film->tile_states())
        CHECK(tile.samples.count_within({0, 1100}) == 1100);
}
