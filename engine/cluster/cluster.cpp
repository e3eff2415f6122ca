#include "engine/cluster/cluster.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "engine/cluster/hosts.hpp"
#include "engine/cluster/protocol.hpp"
#include "engine/cluster/remote_worker.hpp"
#include "engine/opencl/discovery/topology.hpp"
#include "engine/opencl/runtime/opencl_worker.hpp"

namespace equilux {

namespace {

using namespace std::chrono_literals;
using Warn = std::function<void(std::string_view)>;

constexpr auto survey_patience = 60s;  // a driver can take many seconds to wake a machine's GPUs
constexpr auto farewell_patience = 5s;

/// Unless told otherwise, Open MPI binds one or two ranks to a core each, and more to a socket each.
bool bound_by_default() {
    return std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr &&
           std::getenv("OMPI_MCA_hwloc_base_binding_policy") == nullptr && cpu_allowance();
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
            order.get(choice.names, choice.cpu_parts, choice.cpu_lanes, choice.low_priority);
            if (!choice.names.empty()) find(choice);
            std::vector<int> cpus;
            for (const NumaNode& node : numa_nodes())
                cpus.insert(cpus.end(), node.cpus.begin(), node.cpus.end());

            ByteWriter answer = good_answer().put(network_.host(), cpus, bound_by_default(), devices_.size());
            for (const Device& device : devices_) {
                const WorkerInfo& info = device.info;
                answer.put(info.id, info.name, info.type, info.compute_units, device.hardware_address,
                           device.instance, device.default_units);
            }
            return answer.bytes;
        } catch (const std::exception& error) {
            return bad_answer(error);
        }
    }

    /// `units` is as divide_hosts() gives it.
    std::vector<std::unique_ptr<Worker>> make_share(const std::vector<int>& units) {
        for (std::size_t i = 0; i < units.size(); ++i) {
            devices_[i].info = in_cluster(devices_[i].info, network_.rank(), network_.host());
            devices_[i].default_units = units[i];
            if (units[i] == 0) devices_[i].exclusion = "used by another rank";
        }
        return units.empty() ? std::vector<std::unique_ptr<Worker>>{} : make_workers(devices_);
    }

    static WorkerInfo in_cluster(WorkerInfo info, int rank, const std::string& host) {
        info.id = fmt::format("rank{}.{}", rank, info.id);
        info.host = host;
        return info;
    }

private:
    void find(const DeviceChoice& choice) {
        std::string reasons;
        for (const Device& device : find_devices(choice)) {
            if (device.exclusion.empty()) devices_.push_back(device);
            reasons += fmt::format("; {} ({}): {}", device.info.id, device.info.name, device.exclusion);
        }
        if (devices_.empty())
            throw std::runtime_error(fmt::format("no usable device on {}{}", network_.host(), reasons));
    }

    Network& network_;
    std::vector<Device> devices_;
};

std::string survey_order(const DeviceChoice& choice, int rank, int rank_count) {
    const auto& [names, cpu_parts, cpu_lanes, low_priority] = choice;
    return ByteWriter()
        .put(Order::Survey, build_name(), names_for_rank(names, rank, rank_count), cpu_parts, cpu_lanes,
             low_priority)
        .bytes;
}

Survey read_survey(const std::string& answer, bool& bound) {
    ByteReader reader = open_answer(answer);
    Survey survey;
    reader.get(survey.host, survey.cpus, bound);
    survey.devices.resize(reader.take<std::size_t>());
    for (Device& device : survey.devices) {
        WorkerInfo& info = device.info;
        reader.get(info.id, info.name, info.type, info.compute_units, device.hardware_address,
                   device.instance, device.default_units);
    }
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
    bool warned_of_binding = false;
    for (int rank = 0; rank < network.size(); ++rank) {
        bool bound = false;
        try {
            const auto answer = rank == 0 ? own_answer : network.receive_by(deadline, rank, Orders);
            if (!answer) throw std::runtime_error(fmt::format("no answer in {} s", survey_patience.count()));
            surveys[rank] = read_survey(*answer, bound);
        } catch (const InputError& error) {
            throw InputError(fmt::format("rank {}: {}", rank, error.what()));
        } catch (const std::runtime_error& error) {
            warn(fmt::format("rank {} is left out: {}", rank, error.what()));
        }
        if (bound && !std::exchange(warned_of_binding, true)) {
            warn(fmt::format(
                "Open MPI has bound rank {} to only {} of its host's CPUs; start mpirun with --bind-to none",
                rank, surveys[rank].cpus.size()));
        }
    }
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
        for (int device = 0, served = 0; device < std::ssize(units[rank]); ++device) {
            if (units[rank][device] == 0) continue;
            remote.push_back(
                {rank, served++,
                 Machine::in_cluster(surveys[rank].devices[device].info, rank, surveys[rank].host)});
        }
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
