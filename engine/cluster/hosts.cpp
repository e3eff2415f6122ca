#include "engine/cluster/hosts.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

namespace equilux {

namespace {

struct Claim {
    std::size_t rank, device;
};

/// For each piece of hardware, the ranks that could use it. A launcher may show each rank a different GPU as
/// gpu0, so a GPU is known by its address, and by which of the devices there it is.
auto claims_on(const std::vector<Survey>& ranks, DeviceType type) {
    std::map<std::tuple<std::string, std::vector<int>, std::string>, std::vector<Claim>> claims;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        const auto& [host, cpus, devices, binding] = ranks[rank];
        for (std::size_t index = 0; index < devices.size(); ++index) {
            const Device& device = devices[index];
            if (device.info.type != type) continue;
            const bool is_cpu = type == DeviceType::Cpu;
            std::string name =
                is_cpu || device.hardware_address.empty() ? device.info.id : device.hardware_address;
            if (!is_cpu) name += device.instance;
            claims[{host, is_cpu ? cpus : std::vector<int>{}, name}].push_back({rank, index});
        }
    }
    return claims;
}

}  // namespace

std::vector<std::vector<int>> divide_hosts(const std::vector<Survey>& ranks) {
    std::vector<std::vector<int>> units;
    units.reserve(ranks.size());
    for (const Survey& rank : ranks) units.emplace_back(rank.devices.size());
    std::vector<int> gpus(ranks.size()), cores(ranks.size());
    const auto available = [&](Claim claim) { return ranks[claim.rank].devices[claim.device].default_units; };

    for (const auto& [hardware, claims] : claims_on(ranks, DeviceType::Gpu)) {
        const Claim owner = std::ranges::min(claims, {}, [&](Claim claim) { return gpus[claim.rank]; });
        units[owner.rank][owner.device] = available(owner);
        ++gpus[owner.rank];
    }
    const auto cpus = claims_on(ranks, DeviceType::Cpu);
    const auto deal_core = [&](Claim claim) {
        ++units[claim.rank][claim.device];
        ++cores[claim.rank];
    };
    for (const auto& [hardware, claims] : cpus) {
        for (int left = available(std::ranges::min(claims, {}, available)); left > 0; --left)
            deal_core(std::ranges::min(claims, {}, [&](Claim claim) { return cores[claim.rank]; }));
    }
    for (const auto& [hardware, claims] : cpus) {
        for (const Claim claim : claims) {
            if (gpus[claim.rank] + cores[claim.rank] == 0) deal_core(claim);
        }
    }
    return units;
}

std::optional<std::string> binding_warning(const std::vector<Survey>& ranks) {
    std::map<std::string, std::set<int>> reached;
    for (const Survey& rank : ranks) reached[rank.host].insert(rank.cpus.begin(), rank.cpus.end());
    for (const Survey& rank : ranks) {
        if (!rank.binding.to_one_core && std::ssize(reached[rank.host]) >= rank.binding.cpus_if_unbound)
            continue;
        return fmt::format(
            "rank {} is bound to only {} of its host's {} CPUs; start mpirun with --bind-to none",
            &rank - ranks.data(), rank.cpus.size(), rank.binding.cpus_if_unbound);
    }
    return std::nullopt;
}

std::vector<std::string> names_for_rank(const std::vector<std::string>& names, int rank, int rank_count) {
    constexpr std::string_view prefix = "rank";
    std::vector<std::string> own;
    for (const std::string& name : names) {
        if (!name.starts_with(prefix)) {
            own.push_back(name);
            continue;
        }
        const std::size_t dot = std::min(name.find('.'), name.size());
        int named = -1;
        const char* end = std::from_chars(name.data() + prefix.size(), name.data() + dot, named).ptr;
        if (end != name.data() + dot || named < 0 || named >= rank_count) {
            throw InputError(fmt::format("--devices: there is no '{}'; the ranks are rank0 to rank{}", name,
                                         rank_count - 1));
        }
        if (named == rank) own.push_back(dot == name.size() ? "all" : name.substr(dot + 1));
    }
    return own;
}

}  // namespace equilux
