#include "engine/options/overrides.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace equilux {

namespace {

std::vector<WorkerId> workers_called(const std::vector<WorkerInfo>& workers, std::string_view option,
                                     std::string_view name) {
    std::vector<WorkerId> found;
    std::string ids;
    for (WorkerId worker = 0; worker < workers.size(); ++worker) {
        if (is_called(workers[worker], name)) found.push_back(worker);
        ids += (ids.empty() ? "" : ", ") + workers[worker].id;
    }
    if (found.empty())
        throw InputError(fmt::format("{}: '{}' is not among the devices in use: {}", option, name, ids));
    return found;
}

std::vector<Share> resolve_shares(const RenderSettings& settings, const std::vector<WorkerInfo>& workers) {
    std::vector<Share> shares;
    std::vector<bool> named(workers.size());
    double total = 0;
    for (const auto& [name, weight] : settings.shares) {
        shares.push_back({workers_called(workers, "--share", name), weight});
        total += weight;
        for (const WorkerId worker : shares.back().workers) {
            if (named[worker])
                throw InputError(fmt::format("--share: {} is given two shares", workers[worker].id));
            named[worker] = true;
        }
    }
    const bool all_named = !shares.empty() && std::ranges::find(named, false) == named.end();
    if (all_named && total == 0) throw InputError("--share: every weight is 0, so nothing would render");
    if (!all_named && total > 100 + 1e-9) {
        throw InputError(
            fmt::format("--share: unless every device is named these are percentages, and they add up "
                        "to {}, which is over 100",
                        total));
    }
    for (Share& share : shares) share.fraction /= all_named ? total : 100;
    return shares;
}

/// A CPU's id names all of its parts, and the units are then dealt among them.
void deal_compute_units(Overrides& overrides, const std::vector<WorkerInfo>& workers,
                        const Assignment<int>& request, const std::vector<WorkerId>& targets) {
    int available = 0;
    for (const WorkerId worker : targets) {
        available += workers[worker].compute_units;
        overrides.settings[worker].compute_units = 0;
    }
    if (request.value > available || request.value < std::ssize(targets)) {
        throw InputError(fmt::format("--compute-units: found {} for {}, expected {} to {}", request.value,
                                     request.name, targets.size(), available));
    }
    for (int turn = 0, left = request.value; left > 0; ++turn) {
        const WorkerId worker = targets[turn % targets.size()];
        if (overrides.settings[worker].compute_units == workers[worker].compute_units) continue;
        ++overrides.settings[worker].compute_units;
        --left;
    }
}

}  // namespace

bool Overrides::any() const {
    return !shares.empty() ||
           std::ranges::any_of(settings, [](WorkerSettings one) { return one != WorkerSettings{}; });
}

void Overrides::apply_to(Render& render) const {
    render.set_shares(shares);
    for (WorkerId worker = 0; worker < settings.size(); ++worker)
        render.set_settings(worker, settings[worker]);
}

std::vector<WorkerInfo> workers_of(const Render& render) {
    std::vector<WorkerInfo> workers;
    for (WorkerStatus& worker : render.status().workers) {
        if (worker.info.replaces.empty()) workers.push_back(std::move(worker.info));
    }
    return workers;
}

Overrides resolve_overrides(const RenderSettings& settings, const std::vector<WorkerInfo>& workers) {
    Overrides overrides{resolve_shares(settings, workers), std::vector<WorkerSettings>(workers.size())};
    const bool has_gpu = std::ranges::count(workers, DeviceType::Gpu, &WorkerInfo::type) > 0;
    if (!has_gpu && settings.expects_gpu)
        overrides.warnings.emplace_back(
            "no GPU was found, so only the CPU renders; equilux devices says why");
    if (!has_gpu && settings.gpu_work_group != 0) {
        overrides.warnings.push_back(fmt::format(
            "the work-group size of {0} is for GPUs, and goes unused; --work-group {0} sets the CPU's",
            settings.gpu_work_group));
    }
    for (WorkerId worker = 0; worker < workers.size(); ++worker) {
        if (workers[worker].type == DeviceType::Gpu)
            overrides.settings[worker].work_group = settings.gpu_work_group;
    }
    for (const auto& [name, size] : settings.work_groups) {
        const std::string target = !name.empty() ? name : has_gpu ? "gpu" : "all";
        for (const WorkerId worker : workers_called(workers, "--work-group", target)) {
            overrides.settings[worker].work_group = size;
        }
    }
    for (const Assignment<int>& request : settings.compute_units) {
        std::map<std::string_view, std::vector<WorkerId>> by_rank;
        for (const WorkerId worker : workers_called(workers, "--compute-units", request.name))
            by_rank[rank_of(workers[worker])].push_back(worker);
        for (const auto& [rank, targets] : by_rank) deal_compute_units(overrides, workers, request, targets);
    }
    return overrides;
}

}  // namespace equilux
