#include "tests/schedule/property.hpp"

#include <cmath>
#include <cstdlib>
#include <sstream>

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

namespace equilux::test {

namespace {

[[noreturn]] void refute(const std::string& what, std::source_location place) {
    throw std::runtime_error(std::string(place.file_name()) + ':' + std::to_string(place.line()) + ": " +
                             what);
}

}  // namespace

void for_all(int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters = rc::detail::configuration().testParams;
    if (std::getenv("RC_PARAMS") == nullptr) parameters.seed = 1;
    parameters.maxSuccess = cases;
    rc::detail::TestListenerAdapter silent;
    const rc::detail::TestResult result =
        rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, parameters, silent);
    std::ostringstream text;
    rc::detail::printResultMessage(result, text);
    CHECK_MESSAGE(result.is<rc::detail::SuccessResult>(), text.str());
}

int any_whole(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

double any_between(double least, double most) {
    constexpr int steps = 4096;
    return least + (most - least) * any_whole(0, steps) / steps;
}

double any_scale(double least, double most) {
    return std::exp(any_between(std::log(least), std::log(most)));
}

bool one_in(int cases) {
    return any_whole(1, cases) == cases;
}

void expect(bool truth, std::source_location place) {
    if (!truth) refute("false", place);
}

void expect_at_most(double value, double limit, std::source_location place) {
    if (!(value <= limit)) refute(std::to_string(value) + " is over " + std::to_string(limit), place);
}

Scenario any_machine(int fewest, int most) {
    Scenario scenario{.size = {any_whole(320, 1920), any_whole(240, 1080)}};
    const auto count = std::lround(any_scale(fewest, most));
    const double fastest = any_scale(1e7, 6e10), spread = any_scale(1, 1000);
    for (int i = 0; i < count; ++i) {
        const SimulatedWorker worker{.speed = fastest / (i == 0   ? 1
                                                         : i == 1 ? spread
                                                                  : any_scale(1, spread)),
                                     .latency = any_scale(2e-5, 1e-3),
                                     .launch_cost = any_scale(1e-5, 2e-4),
                                     .noise = any_between(0, 0.2),
                                     .guess = any_scale(0.25, 2),
                                     .span_limit = one_in(2) ? 64U : 256U};
        scenario.workers.insert(scenario.workers.begin() + any_whole(0, i), worker);
    }
    if (one_in(2)) make_half_sky(scenario);
    scenario.seed = any_whole(0, 1 << 30);
    return scenario;
}

void make_half_sky(Scenario& scenario) {
    scenario.cost = [horizon = scenario.size.height / 2](TileRect tile) {
        return tile.y > horizon ? 0.05 : 1;
    };
}

}  // namespace equilux::test
