#include "engine/backends/native/native_backend.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "engine/device/backend.hpp"
#include "engine/device/topology.hpp"
#include "engine/host_kernels/host_launch.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

struct NativeFlight {
    HostLaunch launch;
    std::vector<kernel::Block> blocks;
    std::unique_ptr<NodeMemory> results;
    std::size_t capacity = 0;
    std::shared_ptr<const LearnedTable> learned;
    std::vector<std::uint64_t> counters;
    std::vector<kernel::uint> paused_jobs;
    LaunchPhotons photons;
    int work_items = 0, unfinished = 0;
    int tracing = 0;  // how many work-items have yet to finish its photons
};

/// Each group of a launch is one thread, which is bound to the device's NUMA node.
class NativeRunner final : public KernelRunner {
public:
    explicit NativeRunner(Device device) : device_(std::move(device)) {}
    ~NativeRunner() override {
        std::unique_lock lock(mutex_);
        stopping_ = true;
        lock.unlock();
        dispatched_.notify_all();
        for (std::thread& thread : threads_) thread.join();
    }

    std::size_t load_tables(const Tables& tables) override {
        const bool copies = device_.numa_node && numa_nodes().size() > 1;
        for (std::size_t index = 0; index < Tables::count; ++index) {
            const Table& table = *tables.all()[index];
            if (table.same_version(*tables_.all()[index])) continue;
            rows_[index] = table.data();
            if (!copies) continue;
            const std::size_t bytes = table.size() * sizeof(kernel::float4);
            near_rows_[index] = std::make_unique<NodeMemory>(bytes, device_.numa_node);
            rows_[index] =
                static_cast<kernel::float4*>(std::memcpy(near_rows_[index]->data(), table.data(), bytes));
        }
        tables_ = tables;
        return 0;
    }

    void reserve(std::size_t slots, std::size_t /*counters*/) override {
        for (NativeFlight& flight : flights_) grow(flight, slots);
    }

    std::uint64_t spare_bytes() const override { return spare_host_bytes; }
    int work_group_limit() const override { return cpu_work_group_limit; }
    bool can_launch(LaunchShape /*shape*/) override { return true; }

private:
    std::string load_program(const ProgramKind& kind,
                             const std::function<void()>& /*on_compiling*/) override {
        features_ = kind.features;
        kernel_ = kind.exact ? run_exact_kernel : run_fast_kernel;
        return "native";
    }

    void start(const kernel::KernelData& data, std::span<const kernel::Block> blocks, LaunchShape shape,
               const LaunchLearning& learning) override {
        NativeFlight& flight = flights_[launched_++ % flights_.size()];
        const kernel::uint slots = std::ranges::max(blocks, {}, &kernel::Block::slot).slot + 1;
        grow(flight, slots);
        std::memset(flight.results->data(), 0, result_bytes(slots, features_.channels));
        flight.blocks.assign(blocks.begin(), blocks.end());
        flight.learned = learning.table;
        flight.counters.assign(learning.trains ? learning.table->counters : 0, 0);
        flight.work_items = shape.groups;
        flight.paused_jobs.assign((device_.lanes + 1) * static_cast<std::size_t>(shape.groups), 0);
        flight.launch = {.features = features_,
                         .data = data,
                         .tables = rows_,
                         .blocks = flight.blocks,
                         .results = flight.results->data(),
                         .slot_count = slots,
                         .learned = learning.table ? learning.table->rows.data() : nullptr,
                         .training = flight.counters.data(),
                         .paused_jobs = flight.paused_jobs.data(),
                         .step_budget = step_budget(device_),
                         .photons = photon_buffer(learning.photons),
                         .lanes = device_.lanes};
        flight.photons = learning.photons;
        flight.tracing = flight.photons.maps.empty() ? 0 : flight.work_items;
        dispatch(flight);
    }

    kernel::uint* photon_buffer(const LaunchPhotons& photons) {
        if (!photons.buffer) return nullptr;
        auto& [memory, capacity] = photons_[*photons.buffer];
        if (!photons.maps.empty()) {
            if (capacity < photons.bytes()) {
                memory.reset();
                capacity = 0;
                memory = std::make_unique<NodeMemory>(photons.bytes(), device_.numa_node);
                capacity = photons.bytes();
            }
            std::memset(memory->data(), 0, photons.bytes());
        }
        return static_cast<kernel::uint*>(memory->data());
    }

    /// Takes a work-item's part in the flight's photons, and waits for the others'.
    void trace_photons(NativeFlight& flight, int id, std::unique_lock<std::mutex>& lock) {
        HostLaunch launch = flight.launch;
        launch.maps = flight.photons.maps;
        lock.unlock();
        kernel_(launch, id);
        lock.lock();
        if (--flight.tracing == 0) {
            static_cast<kernel::Tally*>(launch.results)->photons = launch.photons[1];
            traced_.notify_all();
        }
        traced_.wait(lock, [&] { return flight.tracing == 0; });
    }

    LaunchResult await(std::size_t index) override {
        const NativeFlight& flight = flights_[index];
        std::unique_lock lock(mutex_);
        finished_.wait(lock, [&] { return flight.unfinished == 0; });
        LaunchResult result =
            read_results(flight.launch.results, flight.launch.slot_count, features_.channels);
        result.blocks = flight.blocks;
        result.counters = flight.counters;
        result.photon_count = flight.photons.count();
        return result;
    }

    void resume(std::size_t index) override {
        static_cast<kernel::Tally*>(flights_[index].launch.results)->paused = 0;
        dispatch(flights_[index]);
    }

    void grow(NativeFlight& flight, std::size_t slots) const {
        const std::size_t bytes = result_bytes(slots, features_.channels);
        if (bytes <= flight.capacity) return;
        flight.results = std::make_unique<NodeMemory>(bytes, device_.numa_node);
        flight.capacity = bytes;
    }

    void dispatch(NativeFlight& flight) {
        const std::scoped_lock lock(mutex_);
        while (std::ssize(threads_) < flight.work_items) {
            queues_.emplace_back();
            threads_.emplace_back(&NativeRunner::work, this, static_cast<int>(threads_.size()));
        }
        flight.unfinished = flight.work_items;
        for (int id = 0; id < flight.work_items; ++id) queues_[id].push_back(&flight);
        dispatched_.notify_all();
    }

    void work(int id) {
        for (const NumaNode& node : numa_nodes()) {
            if (node.index == device_.numa_node && numa_nodes().size() > 1) bind_thread(node);
        }
        std::unique_lock lock(mutex_);
        for (;;) {
            dispatched_.wait(lock, [&] { return stopping_ || !queues_[id].empty(); });
            if (queues_[id].empty()) return;
            NativeFlight& flight = *queues_[id].front();
            queues_[id].pop_front();
            if (flight.tracing > 0) trace_photons(flight, id, lock);
            lock.unlock();
            kernel_(flight.launch, id);
            lock.lock();
            if (--flight.unfinished == 0) finished_.notify_all();
        }
    }

    Device device_;
    Features features_;
    void (*kernel_)(const HostLaunch&, int) = nullptr;
    Tables tables_;
    std::array<const kernel::float4*, Tables::count> rows_{};
    std::array<std::unique_ptr<NodeMemory>, Tables::count> near_rows_;
    std::array<NativeFlight, Worker::leases_in_flight> flights_;
    std::array<std::pair<std::unique_ptr<NodeMemory>, std::size_t>, 2> photons_;  // with their sizes
    std::size_t launched_ = 0;

    std::mutex mutex_;
    std::condition_variable dispatched_, traced_, finished_;
    std::deque<std::deque<NativeFlight*>> queues_;  // one for each thread
    std::vector<std::thread> threads_;              // not std::jthread, which libc++ lacks before version 20
    bool stopping_ = false;
};

class NativeBackend final : public Backend {
    std::unique_ptr<KernelRunner> open(const Device& device, DeviceHandle /*handle*/) const override {
        return std::make_unique<NativeRunner>(device);
    }
    std::vector<int> work_group_candidates(const Device& /*device*/,
                                           const ProgramKind& /*kind*/) const override {
        return {1};
    }
    std::optional<CacheEntry> program_entry(const Device& /*device*/,
                                            const ProgramKind& /*kind*/) const override {
        return std::nullopt;
    }
    std::future<void> compile_in_background(const Device& /*device*/, std::span<const ProgramKind> /*kinds*/,
                                            Urgency /*urgency*/) const override {
        return {};
    }

    std::vector<Device> split_by_numa_node(const Device& cpu) const override {
        const std::vector<int> units = units_by_node(cpu);
        std::vector<Device> parts;
        for (const NumaNode& node : numa_nodes()) {
            const bool binds = std::async(std::launch::async, bind_thread, node).get();
            Device& part = add_part(parts, cpu, static_cast<int>(node.cpus.size()), Partition::Counts);
            part.default_units = units[parts.size() - 1];
            note_binding(part, node, binds);
        }
        return parts;
    }

    std::vector<Device> split_by_counts(const Device& cpu, const std::vector<int>& counts) const override {
        std::vector<Device> parts;
        for (const int count : counts) add_part(parts, cpu, count, Partition::Counts);
        return parts;
    }

    std::optional<DeviceHandle> first_units_of(const Device& cpu, int /*units*/) const override {
        return cpu.handle;
    }
};

}  // namespace

Device native_cpu() {
    static const Backend* const backend = new NativeBackend;  // a hung worker may outlive the statics
    Device device{.info = {"cpu0", cpu_model()},
                  .platform = "built in",
                  .driver = "none",
                  .lanes = host_lanes(),
                  .fuses = host_fuses(),
                  .backend = backend,
                  .native = true};
    device.info.compute_units = usable_cpus();
    device.default_units = std::min(usable_cpus(), os::cpu_quota().value_or(INT_MAX));
    return device;
}

}  // namespace equilux
