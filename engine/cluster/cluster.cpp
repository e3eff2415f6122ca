#include "engine/cluster/cluster.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "engine/backends/missing_gpus.hpp"
#include "engine/cluster/hosts.hpp"
#include "engine/cluster/protocol.hpp"
#include "engine/cluster/remote_worker.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/device/topology.hpp"

namespace equilux {

namespace {

using namespace std::chrono_literals;

constexpr auto survey_patience = 60s;  // a driver can take many seconds to wake a machine's GPUs
constexpr auto farewell_patience = 5s;

/// What rank 0 knows of another rank's device.
auto surveyed_members(auto& device) {
    auto& info = device.info;
    return std::tie(info.id, info.name, info.type, info.compute_units, device.hardware_address,
                    device.instance, device.default_units, device.native);
}

/// The devices that a rank serves, in the order of their channels. `units` is as divide_hosts() gives it.
std::vector<Device> share_of(std::vector<Device> devices, const std::vector<int>& units, int rank,
                             const std::string& host) {
    std::vector<Device> share;
    for (std::size_t i = 0; i < units.size(); ++i) {
        if (units[i] == 0) continue;
        Device& device = share.emplace_back(std::move(devices[i]));
        device.info.id = fmt::format("rank{}.{}", rank, device.info.id);
        device.info.host = host;
        device.default_units = units[i];
    }
    return with_substitutes(std::move(share));
}

/// What every rank, rank 0 too, does with its own machine.
class Machine {
public:
    explicit Machine(Network& network) : network_(network) {}

    std::string answer_survey(ByteReader order) {
        try {
            if (const auto build = order.take<std::string>(); build != build_name())
                throw InputError(fmt::format("it runs release {}, and rank 0 runs {}", build_name(), build));
            DeviceChoice choice;
            order.get(choice.names, choice.cpu_parts, choice.cpu_lanes, choice.low_priority, choice.kernels);
            if (!choice.names.empty()) find(choice);
            std::vector<int> cpus;
            for (const NumaNode& node : numa_nodes())
                cpus.insert(cpus.end(), node.cpus.begin(), node.cpus.end());

            ByteWriter answer =
                good_answer().put(network_.host(), cpus, cpu_binding(), warnings_, devices_.size());
            for (const Device& device : devices_)
                std::apply([&](const auto&... members) { answer.put(members...); }, surveyed_members(device));
            return answer.bytes;
        } catch (const std::exception& error) {
            return bad_answer(error);
        }
    }

    std::vector<std::unique_ptr<Worker>> make_share(const std::vector<int>& units) const {
        return make_workers(share_of(devices_, units, network_.rank(), network_.host()));
    }

private:
    void find(const DeviceChoice& choice) {
        std::string reasons;
        const std::vector<Device> found = find_devices(choice);
        warnings_ = missing_gpu_warnings(found);
        for (const Device& device : found) {
            if (device.exclusion.empty()) devices_.push_back(device);
            reasons += fmt::format("; {} ({}): {}", device.info.id, device.info.name, device.exclusion);
        }
        if (devices_.empty())
            throw std::runtime_error(fmt::format("no usable device on {}{}", network_.host(), reasons));
    }

    Network& network_;
    std::vector<Device> devices_;
    std::vector<std::string> warnings_;
};

std::string survey_order(const DeviceChoice& choice, int rank, int rank_count) {
    const auto& [names, cpu_parts, cpu_lanes, low_priority, kernels] = choice;
    return ByteWriter()
        .put(Order::Survey, build_name(), names_for_rank(names, rank, rank_count), cpu_parts, cpu_lanes,
             low_priority, kernels)
        .bytes;
}

Survey read_survey(const std::string& answer, std::vector<std::string>& warnings) {
    ByteReader reader = open_answer(answer);
    Survey survey;
    reader.get(survey.host, survey.cpus, survey.binding, warnings);
    survey.devices.resize(reader.take<std::size_t>());
    for (Device& device : survey.devices)
        std::apply([&](auto&... members) { reader.get(members...); }, surveyed_members(device));
    return survey;
}

std::vector<Survey> survey_ranks(Network& network, Machine& own, const DeviceChoice& choice,
                                 const Warn& warn) {
    for (int rank = 1; rank < network.size(); ++rank)
        network.send(rank, Orders, survey_order(choice, rank, network.size()));
    const std::string own_answer =
        own.answer_survey(ByteReader(survey_order(choice, 0, network.size()).substr(sizeof(Order))));
    const auto deadline = Network::Clock::now() + survey_patience;
    std::vector<Survey> surveys(network.size());
    std::set<std::string> told;  // a hundred like machines need only one warning
    for (int rank = 0; rank < network.size(); ++rank) {
        std::vector<std::string> warnings;
        try {
            const auto answer = rank == 0 ? own_answer : network.receive_by(deadline, rank, Orders);
            if (!answer) throw std::runtime_error(fmt::format("no answer in {} s", survey_patience.count()));
            surveys[rank] = read_survey(*answer, warnings);
        } catch (const InputError& error) {
            throw InputError(fmt::format("rank {}: {}", rank, error.what()));
        } catch (const std::runtime_error& error) {
            warn(fmt::format("rank {} is left out: {}", rank, error.what()));
        }
        for (const std::string& warning : warnings) {
            if (told.insert(warning).second) warn(fmt::format("rank {}: {}", rank, warning));
        }
    }
    if (const auto warning = binding_warning(surveys)) warn(*warning);
    return surveys;
}

}  // namespace

std::vector<std::unique_ptr<Worker>> enlist_ranks(Network& network, const DeviceChoice& choice,
                                                  const Warn& warn) {
    Machine own(network);
    const std::vector<Survey> surveys = survey_ranks(network, own, choice, warn);
    const std::vector<std::vector<int>> units = divide_hosts(surveys);

    std::vector<RemoteDevice> remote;
    for (int rank = 1; rank < network.size(); ++rank) {
        network.send(rank, Orders, ByteWriter().put(Order::Serve, units[rank]).bytes);
        int channel = 0;
        for (const Device& device : share_of(surveys[rank].devices, units[rank], rank, surveys[rank].host))
            remote.push_back({rank, channel++, device.info});
    }
    std::vector<std::unique_ptr<Worker>> workers = own.make_share(units[0]);
    std::ranges::move(make_remote_workers(network, remote), std::back_inserter(workers));
    if (workers.empty()) throw std::runtime_error("no usable device on any rank");
    return workers;
}

void await_stop_request(Network& network) {
    network.receive(0, StopRequests);
}

void dismiss_ranks(Network& network, int exit_code, const Warn& warn) {
    for (int rank = 1; rank < network.size(); ++rank)
        network.send(rank, Orders, ByteWriter().put(Order::Dismiss).bytes);
    const auto deadline = Network::Clock::now() + farewell_patience;
    for (int rank = 1; rank < network.size(); ++rank) {
        if (network.receive_by(deadline, rank, Farewells)) continue;
        warn(fmt::format("rank {} does not answer, so the job is ended by force; no file is affected", rank));
        network.abort(exit_code);
    }
    network.close();
}

void serve_rank(Network& network, const std::function<bool()>& should_stop) {
    Machine machine(network);
    for (bool asked_to_stop = false;;) {
        if (should_stop() && !std::exchange(asked_to_stop, true)) network.send(0, StopRequests, "stop");
        const std::optional<std::string> message =
            network.receive_by(Network::Clock::now() + 100ms, 0, Orders);
        if (!message) continue;
        ByteReader arguments(*message);
        const auto order = arguments.take<Order>();
        if (order == Order::Dismiss) break;
        if (order == Order::Survey) network.send(0, Orders, machine.answer_survey(arguments));
        if (order == Order::Serve)
            serve_devices(network, machine.make_share(arguments.take<std::vector<int>>()));
    }
    network.send(0, Farewells, "farewell");
    network.close();
}

}  // namespace equilux
