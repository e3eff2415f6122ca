#include "engine/device/launcher.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "engine/device/kernel_runner.hpp"

namespace equilux {

namespace {

constexpr int probes_per_lease_side = 8;

/// Some compilers cut long loops short, so a deep block in slot 1 must equal the same samples taken a few at
/// a time, in slot 2. It is of the greatest depth, unless that would take long.
std::vector<kernel::Block> long_and_short_loops(const Job& job, double steps_per_sample) {
    constexpr std::uint32_t few = 16;
    constexpr double steps_per_pixel = 1 << 20;
    std::uint32_t depth = kernel::BLOCK_DEPTH_LIMIT;
    while (depth > 1 && depth * steps_per_sample > steps_per_pixel) depth /= 2;
    std::vector<kernel::Block> blocks;
    const auto add = [&](SampleRange samples, kernel::uint slot) {
        blocks.emplace_back(make_block({4, 2}, {0, 0, 4, 2}, samples, job.seed)).slot = slot;
    };
    add({0, depth}, 1);
    for (std::uint32_t first = 0; first < depth; first += few) add({first, std::min(depth, first + few)}, 2);
    return blocks;
}

SpanCounts span_counts(const kernel::SlotCounts& slot) {
    return {slot.capped, slot.nan,
            std::accumulate(std::begin(slot.segments), std::end(slot.segments), std::uint64_t{})};
}

}  // namespace

Launcher::Launcher(const Device& device, DeviceHandle handle, int cpu_groups, WorkerEvents events)
    : device_(device),
      handle_(handle),
      cpu_groups_(cpu_groups),
      events_(std::move(events)),
      runner_(device.backend->open(device, handle)) {}

Launcher::Change Launcher::load(const Job& job, int compute_units,
                                const std::function<ProgramKind(const ProgramKind&)>& choose) {
    const PackedScene &before = job_.scene, &scene = job.scene;
    const auto nodes = [](const PackedScene& packed) { return packed.tables->nodes.size(); };
    if (before.tables != scene.tables) piece_rows_ = runner_->load_tables(*scene.tables);
    const ProgramKind kind = choose({scene.features, job.exact, piece_rows_});
    Change change{.program = !before.tables || kind != chosen_};
    change.speed = change.program || compute_units != units_ || nodes(before) / 2 > nodes(scene) ||
                   nodes(before) < nodes(scene) / 2;
    job_ = job;
    if (change.program) load_program(chosen_ = kind);
    units_ = compute_units;
    data_ = job.kernel_data();
    probes_.reset();
    photon_maps_.forget();
    cutter_.begin(job);
    runner_->reserve(span_limit() + 1, job.first_table ? job.first_table->counters : 0);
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
    const char* cause = size <= runner_->work_group_limit()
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
    KnownAnswer answer(job_, tile_side, job_.first_table);
    paths_per_item_ = paths_per_item_for(device_, answer.steps_per_sample());
    std::vector blocks = long_and_short_loops(job_, device_.native ? INFINITY : answer.steps_per_sample());
    blocks.push_back(answer.block(0));
    runner_->launch(
        data_, blocks, shape(size),
        {job_.first_table, false, photon_maps_.plan(std::span(blocks).last(1), job_.first_table, {}, {})});
    const std::span<const std::uint64_t> sums = wait_and_check().sums;
    const std::size_t slot = values_per_slot();
    check(answer, sums.first(slot));
    if (!std::ranges::equal(sums.subspan(slot, slot), sums.last(slot))) {
        throw Disagreement(
            "it computes wrongly: a long loop gives a different answer from several short ones");
    }
    proof_.assign(sums.begin(), sums.begin() + static_cast<std::ptrdiff_t>(slot));
    proven_ = true;
    return true;
}

const std::vector<std::uint64_t>& Launcher::proof(int size) {
    proven_ = false;
    prove(size);
    return proof_;
}

bool Launcher::prove_or_settle(int size) {
    try {
        return prove(size);
    } catch (const Disagreement&) {
        if (exact()) throw;
    }
    settle(size);
    return true;
}

void Launcher::submit(const Lease& lease) {
    LaunchLearning learning{lease.table ? lease.table : job_.first_table, lease.trains};
    if (!probes_ || probes_->table() != learning.table) {
        probes_ = std::make_shared<KnownAnswer>(
            probes_ && probes_->is_well_lit() ? probes_->under(job_, learning.table)
                                              : KnownAnswer(job_, probes_per_lease_side, learning.table));
    }
    // The probes go first, so that their few paths do not trail behind a finished launch.
    std::vector blocks{probes_->block(lease.spans.size())};
    cutter_.append(blocks, job_, lease.spans, grain());
    for (kernel::Block& block : std::span(blocks).subspan(1)) block.trains = lease.trains ? 1 : 0;
    const PhotonSupply photons =
        lease.sheet.count() > 0 ? job_.photons_under(learning.table.get()) : PhotonSupply{};
    if (!on_cpu() && photons.period > 1) set_gathering_apart(blocks, photons.period);
    learning.photons = photon_maps_.plan(blocks, learning.table, photons, lease.sheet);
    runner_->launch(data_, blocks, shape(work_group_), learning);
    submitted_.push_back({lease, probes_});
    probes_->work_out();
    paths_per_item_ = paths_per_item_for(device_, probes_->steps_per_sample());
}

LeaseResult Launcher::collect() {
    const LaunchResult result = wait_and_check();
    try {
        check(*submitted_.front().probes, result.sums.last(values_per_slot()));
    } catch (const Disagreement&) {
        if (exact()) throw;
        const std::deque<Submitted> doubtful = std::exchange(submitted_, {});
        for (std::size_t later = 1; later < doubtful.size(); ++later) wait_and_check();
        settle(work_group_);
        for (const Submitted& again : doubtful) submit(again.lease);
        return collect();
    }
    counts_.resize(result.counts.size() - 1);
    std::ranges::transform(result.counts.first(counts_.size()), counts_.begin(), span_counts);
    const std::vector<Span>& spans = submitted_.front().lease.spans;
    for (std::size_t slot = 0; slot < spans.size(); ++slot) cutter_.note(job_, spans[slot], counts_[slot]);
    submitted_.pop_front();
    return {result.sums.first(result.sums.size() - values_per_slot()), counts_, result.counters};
}

void Launcher::load_program(const ProgramKind& kind) {
    program_name_ = runner_->load_program(kind, events_.on_compiling);
    photon_maps_.forget();
    program_ = kind;
    proven_ = false;
    work_group_limit_ = runner_->work_group_limit();
}

void Launcher::settle(int size) {
    // In the middle of a render, compiling takes longer than a lease may go without a sign of life.
    constexpr int seconds_to_compile = 180;
    std::future<int> compiled = std::async(std::launch::async, [&] {
        load_program({job_.scene.features, true, piece_rows_});
        return runnable_up_to(size);
    });
    for (int second = 0; second < seconds_to_compile; ++second) {
        if (compiled.wait_for(std::chrono::seconds(1)) == std::future_status::ready) break;
        events_.on_progress();
    }
    prove(compiled.get());
}

void Launcher::check(KnownAnswer& answer, std::span<const std::uint64_t> slot) const {
    exact() ? answer.check_exact(slot) : answer.check_fast(slot);
}

int Launcher::lanes() const {
    return units_ * (on_cpu() ? device_.lanes : held_back() ? work_group_ : device_.items_per_unit / 2);
}

/// Deep jobs keep the lanes of a warp or vector level with each other. But among triangles a GPU's lanes
/// change jobs one by one, and there a deep job can keep a whole work-group running for a single lane.
BlockCutter::Grain Launcher::grain() const {
    if (on_cpu() || !job_.scene.features.triangles) return {.jobs = 2.0 * lanes(), .shallowest = 4};
    return {.jobs = 24.0 * lanes(), .shallowest = 1};
}

std::size_t Launcher::span_limit() const {
    const std::size_t enough = on_cpu() ? std::clamp(32 * units_, 64, 256) : 256;
    return std::min<std::size_t>(enough, job_.size.count());
}

LaunchShape Launcher::shape(int work_group) const {
    if (on_cpu()) return {work_group, cpu_groups_ > 0 ? cpu_groups_ : units_};
    if (held_back()) return {work_group, units_, false, paths_per_item_};
    // A pool takes memory, so there are no more of them than the registers let run at once.
    const Features& features = program_.widest();
    const int items = device_.items_per_unit / (device_.has_roomy_pools(features) ? 8
                                                : device_.pools_paths(features)   ? 4
                                                                                  : 1);
    // Launches that overlap never leave the desktop a gap.
    return {work_group, std::max(1, units_ * items / work_group), !device_.low_priority, paths_per_item_};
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
    const LaunchResult result = runner_->wait(events_.on_progress);
    check_tally(result);
    return result;
}

}  // namespace equilux
