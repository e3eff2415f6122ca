#include "engine/live/recent_work.hpp"

#include <algorithm>
#include <numeric>

namespace equilux {

namespace {

struct Totals {
    double samples = 0;
    double busy_seconds = 0;
};

std::vector<WorkDone> over(double seconds, const std::vector<Totals>& workers) {
    double samples = 0;
    for (const Totals& worker : workers) samples += worker.samples;
    std::vector<WorkDone> work(workers.size());
    for (std::size_t id = 0; id < work.size() && samples > 0 && seconds > 0; ++id) {
        work[id] = {workers[id].samples / seconds, workers[id].samples / samples,
                    std::min(1.0, workers[id].busy_seconds / seconds)};
    }
    return work;
}

}  // namespace

std::vector<WorkDone> work_between(std::span<const Activity> timeline, std::size_t workers, double start,
                                   double end) {
    std::vector<Totals> totals(workers);
    for (const Activity& activity : timeline) {
        const double overlap = std::min(end, activity.end) - std::max(start, activity.start);
        if (activity.kind != Activity::Kind::Lease || overlap <= 0) continue;
        totals[activity.worker].busy_seconds += overlap;
        totals[activity.worker].samples +=
            static_cast<double>(activity.counted_samples) * overlap / (activity.end - activity.start);
    }
    return over(end - start, totals);
}

std::vector<WorkDone> work_on_picture(const RenderStatus& status) {
    std::vector<Totals> totals;
    totals.reserve(status.workers.size());
    for (const WorkerStatus& worker : status.workers)
        totals.push_back({static_cast<double>(worker.samples), worker.busy_seconds});
    return over(status.seconds, totals);
}

void credit_substitutes_to_principals(RenderStatus& status, std::span<Activity> timeline) {
    std::vector<WorkerStatus>& workers = status.workers;
    for (; !workers.empty() && !workers.back().info.replaces.empty(); workers.pop_back()) {
        const WorkerStatus& substitute = workers.back();
        const auto principal = std::ranges::find(workers, substitute.info.replaces,
                                                 [](const WorkerStatus& worker) { return worker.info.id; });
        principal->samples += substitute.samples;
        principal->busy_seconds += substitute.busy_seconds;
        principal->asked_share += substitute.asked_share;
        for (Activity& activity : timeline) {
            if (activity.worker == workers.size() - 1)
                activity.worker = static_cast<WorkerId>(principal - workers.begin());
        }
    }
}

std::vector<int> apportion(std::span<const double> weights, int total) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<int> shares(weights.size());
    if (sum <= 0) return shares;
    // The largest remainders get what rounding down leaves over.
    std::vector<double> remainders;
    int left = total;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const double exact = weights[i] / sum * total;
        left -= shares[i] = static_cast<int>(exact);
        remainders.push_back(exact - shares[i]);
    }
    for (; left > 0; --left) {
        const auto largest = std::ranges::max_element(remainders);
        ++shares[largest - remainders.begin()];
        *largest -= 1;
    }
    return shares;
}

}  // namespace equilux
