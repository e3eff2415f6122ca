#include "engine/opencl/runtime/launcher.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/opencl/runtime/blocks.hpp"

namespace equilux {

namespace {

constexpr int probes_per_lease_side = 8;
constexpr int gpu_items_per_unit = 2048;  // as many as any GPU keeps resident

}  // namespace

Launcher::Launcher(const Device& device, DeviceHandle handle, int cpu_groups)
    : device_(device), handle_(handle), cpu_groups_(cpu_groups), context_(device, handle) {}

Launcher::Change Launcher::load(const Job& job, int compute_units) {
    const PackedScene &before = job_.scene, &scene = job.scene;
    const auto nodes = [](const PackedScene& packed) { return packed.tables->nodes.size(); };
    Change change{.program = !before.tables || before.features != scene.features};
    change.speed = change.program || compute_units != units_ || nodes(before) / 2 > nodes(scene) ||
                   nodes(before) < nodes(scene) / 2;
    if (before.tables != scene.tables) context_.load_tables(*scene.tables);
    if (change.program) {
        context_.load_program(program_recipe(device_, scene.features));
        proven_ = false;
        work_group_limit_ = context_.work_group_limit();
    }
    job_ = job;
    units_ = compute_units;
    data_ = job.scene.kernel_data_for(job.size.width, job.size.height);
    probes_table_ = job.first_table;
    probes_ = KnownAnswer(job, probes_per_lease_side, probes_table_.get());
    if (job.first_table) context_.reserve_counters(job.first_table->counters);
    context_.reserve_slots(span_limit() + 1);
    return change;
}

int Launcher::runnable_up_to(int wanted) {
    wanted = std::min(wanted, work_group_limit_);
    if ((!proven_ || wanted != work_group_) && !can_run(wanted)) lower_work_group_limit(wanted);
    return std::min(wanted, work_group_limit_);
}

void Launcher::require_runnable(int size) {
    if (size >= 1 && size <= work_group_limit_ && can_run(size)) return;
    // On a CPU, trying a size means compiling for it.
    const bool limit_in_doubt = !on_cpu() || size <= work_group_limit_;
    if (limit_in_doubt && !can_run(work_group_limit_)) lower_work_group_limit(work_group_limit_);
    const char* cause = size <= context_.work_group_limit()
                            ? "the kernel needs more registers or memory than that leaves it"
                        : on_cpu() ? "a larger one can overflow a CPU thread's stack"
                                   : "the device allows no more";
    throw SettingRefused(fmt::format("a work-group of {} cannot run; the largest that can is {}, because {}",
                                     size, work_group_limit_, cause));
}

bool Launcher::prove(int size) {
    if (proven_ && size == work_group_) return false;
    require_runnable(size);
    work_group_ = size;
    proven_ = false;
    const KnownAnswer answer(job_, tile_side, job_.first_table.get());
    // Some compilers cut long loops short, so a block of the greatest depth must also equal the same samples
    // taken a few at a time.
    const auto some_samples = [&](std::uint32_t first, std::uint32_t count, kernel::uint slot) {
        kernel::Block block = make_block({4, 2}, {0, 0, 4, 2}, {first, first + count}, job_.seed);
        block.slot = slot;
        return block;
    };
    constexpr std::uint32_t depth = kernel::BLOCK_DEPTH_LIMIT, few = 16;
    std::vector blocks{some_samples(0, depth, 1), answer.block(0)};
    for (std::uint32_t first = 0; first < depth; first += few) blocks.push_back(some_samples(first, few, 2));
    context_.launch(data_, blocks, shape(size), {job_.first_table});
    const std::span<const std::uint64_t> sums = wait_and_check().sums;
    const std::size_t slot = values_per_slot();
    answer.check(sums.first(slot));
    if (!std::ranges::equal(sums.subspan(slot, slot), sums.last(slot))) {
        throw WorkerUnfit(
            "it computes wrongly: a long loop gives a different answer from several short ones");
    }
    proven_ = true;
    return true;
}

void Launcher::submit(const Lease& lease) {
    const LaunchLearning learning{lease.table ? lease.table : job_.first_table, lease.trains};
    if (learning.table != probes_table_) {
        probes_table_ = learning.table;
        probes_ = KnownAnswer(job_, probes_per_lease_side, probes_table_.get());
    }
    // The probes go first, so that their few paths do not trail behind a finished launch.
    std::vector blocks{probes_.block(lease.spans.size())};
    append_blocks(blocks, job_, lease.spans, lanes());
    for (kernel::Block& block : std::span(blocks).subspan(1)) block.trains = lease.trains ? 1 : 0;
    context_.launch(data_, blocks, shape(work_group_), learning);
    probes_in_flight_.push_back(probes_);
}

LeaseResult Launcher::collect() {
    const KnownAnswer probes = std::move(probes_in_flight_.front());
    probes_in_flight_.pop_front();
    const LaunchResult result = wait_and_check();
    probes.check(result.sums.last(values_per_slot()));
    counts_.assign(result.sums.size() / values_per_slot() - 1, {});
    if (!counts_.empty()) counts_.front().capped = result.tally.capped;
    return {result.sums.first(result.sums.size() - values_per_slot()), counts_, result.counters};
}

int Launcher::lanes() const {
    return units_ * (on_cpu() ? device_.lanes : held_back() ? work_group_ : gpu_items_per_unit / 2);
}

std::size_t Launcher::span_limit() const {
    const std::size_t enough = on_cpu() ? std::clamp(32 * units_, 64, 256) : 256;
    return std::min<std::size_t>(enough, job_.size.count());
}

LaunchShape Launcher::shape(int work_group) const {
    if (on_cpu()) return {work_group, cpu_groups_};
    if (held_back()) return {work_group, units_};
    return {work_group, units_ * std::max(1, gpu_items_per_unit / work_group), true};
}

/// The advertised limit ignores the kernel's registers, so the real one is found by trial.
void Launcher::lower_work_group_limit(int refused) {
    int runs = 0;
    while (refused - runs > 1) {
        const int middle = (runs + refused) / 2;
        (can_run(middle) ? runs : refused) = middle;
    }
    if (runs == 0) throw std::runtime_error("it cannot launch the kernel at any work-group size");
    work_group_limit_ = runs;
}

LaunchResult Launcher::wait_and_check() {
    const LaunchResult result = context_.wait();
    check_tally(result.tally, result.blocks, result.sums);
    return result;
}

}  // namespace equilux
