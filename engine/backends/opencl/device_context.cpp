#include "engine/backends/opencl/device_context.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <list>
#include <thread>

#include <fmt/core.h>

#include "engine/backends/opencl/api.hpp"
#include "engine/backends/opencl/device_tables.hpp"
#include "engine/backends/opencl/opencl_backend.hpp"
#include "engine/backends/opencl/shared_context.hpp"
#include "engine/device/photon_maps.hpp"
#include "engine/device/topology.hpp"
#include "kernels/integrator/pool.h"

namespace equilux {

namespace {

/// A buffer and its twin on the host. On a CPU they are the same memory, on the device's NUMA node, and
/// copying between them costs nothing; on a GPU the twin is pinned, so that copies overlap the kernels.
class TwinBuffer {
public:
    TwinBuffer(const Device& device, const cl::Context& context, cl::CommandQueue queue, std::size_t size)
        : size_(size), queue_(std::move(queue)) {
        if (device.info.type == DeviceType::Cpu) {
            memory_ = std::make_unique<NodeMemory>(size, device.numa_node);
            host_ = memory_->data();
            buffer_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, host_);
        } else {
            buffer_ = cl::Buffer(context, CL_MEM_READ_WRITE, size);
            pinned_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
            host_ = queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
        }
    }
    TwinBuffer(const TwinBuffer&) = delete;
    TwinBuffer& operator=(const TwinBuffer&) = delete;
    ~TwinBuffer() {
        if (!memory_) clEnqueueUnmapMemObject(queue_(), pinned_(), host_, 0, nullptr, nullptr);
    }

    const cl::Buffer& buffer() const { return buffer_; }
    char* host() const { return static_cast<char*>(host_); }
    std::size_t size() const { return size_; }

    void upload(const cl::CommandQueue& queue, std::span<const std::byte> bytes) {
        std::memcpy(host_, bytes.data(), bytes.size());
        queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, bytes.size(), host_);
    }

private:
    std::size_t size_;
    cl::CommandQueue queue_;
    std::unique_ptr<NodeMemory> memory_;
    cl::Buffer buffer_, pinned_;
    void* host_ = nullptr;
};

/// One of the two buffers of photon maps.
struct PhotonBuffer {
    cl::Buffer words;
    std::size_t capacity = 0;
    std::unique_ptr<TwinBuffer> maps;
    cl::Event traced;
};

struct LoadedProgram {
    std::string name;
    cl::Kernel render, trace_photons;
};

/// Views of one scene may turn light paths on and off, and so go back and forth between two programs.
constexpr std::size_t programs_kept = 2;

struct Flight {
    std::unique_ptr<TwinBuffer> blocks, results, training;
    std::size_t block_count = 0, slots = 0, counters = 0;
    cl::Buffer learned, photons;
    std::size_t photon_count = 0;  // that it is to trace
    kernel::KernelData data{};
    LaunchShape shape;
    cl::CommandQueue queue;
    cl::Buffer paused_jobs;  // all zero, except while the launch is paused
    std::size_t paused_bytes = 0;
    cl::Buffer pools;
    std::size_t pool_bytes = 0, paths_per_item = 1;
    cl::Event read;

    std::size_t counter_bytes() const { return counters * sizeof(std::uint64_t); }
};

}  // namespace

struct DeviceContext::Objects {
    Device description;
    cl::Device device;
    SharedContext shared{description, device()};
    const cl::Context& context = shared.get();
    cl::CommandQueue first{context, device};
    // On a CPU a second queue's commands would wait for a free thread, behind the first's launch.
    cl::CommandQueue second = on_cpu() ? first : cl::CommandQueue(context, device);
    std::list<LoadedProgram> programs;  // the one in use is last
    std::array<std::size_t, 3> offsets{};
    DeviceTables tables;
    LearnedBuffers learned{context, device, on_cpu()};
    cl::Buffer nothing{context, CL_MEM_READ_WRITE, sizeof(kernel::float4)};  // for arguments that go unused
    std::array<Flight, Worker::leases_in_flight> flights;
    std::array<PhotonBuffer, 2> photon_buffers;
    std::size_t launched = 0;
    int channels = 0;
    bool pools_paths = false;

    std::size_t result_bytes(std::size_t slots) const { return equilux::result_bytes(slots, channels); }

    bool on_cpu() const { return description.info.type == DeviceType::Cpu; }

    void grow(std::unique_ptr<TwinBuffer>& buffer, std::size_t size) {
        if (!buffer || buffer->size() < size)
            buffer = std::make_unique<TwinBuffer>(description, context, first, size);
    }

    /// Where memory is short, they take an eighth of what is left.
    void provide_pools(Flight& flight) const {
        const std::size_t items = flight.shape.items();
        const std::uint64_t affordable =
            spare_bytes() / 8 / flights.size() / (items * kernel::POOL_BYTES_PER_PATH);
        flight.paths_per_item = std::clamp<std::uint64_t>(affordable, 1, flight.shape.paths_per_item);
        const std::size_t bytes =
            items * (flight.paths_per_item * kernel::POOL_BYTES_PER_PATH + kernel::POOL_BYTES_PER_ITEM);
        if (bytes <= flight.pool_bytes) return;
        flight.pools = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
        flight.pool_bytes = bytes;
    }

    void free_pools() {
        for (Flight& flight : flights) {
            flight.pools = cl::Buffer();
            flight.pool_bytes = 0;
        }
    }

    void clear(Flight& flight) {
        const cl::CommandQueue& queue = flight.queue;
        queue.enqueueFillBuffer(flight.results->buffer(), cl_ulong2{}, 0, result_bytes(flight.slots));
        if (flight.counters > 0)
            queue.enqueueFillBuffer(flight.training->buffer(), cl_ulong{}, 0, flight.counter_bytes());
        flight.paths_per_item = 1;
        if (pools_paths) provide_pools(flight);
        const std::size_t bytes =
            flight.shape.items() * flight.paths_per_item * (description.lanes + 1) * sizeof(cl_uint);
        if (bytes <= flight.paused_bytes) return;
        flight.paused_jobs = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
        queue.enqueueFillBuffer(flight.paused_jobs, cl_uint{}, 0, bytes);
        flight.paused_bytes = bytes;
    }

    /// Returns the index of the next argument.
    cl_uint set_world(cl::Kernel& target, const Flight& flight) const {
        cl_uint argument = 0;
        target.setArg(argument++, flight.data);
        for (const cl::Buffer& table : tables.buffers()) target.setArg(argument++, table);
        for (const cl::Buffer& piece : tables.later_pieces()) target.setArg(argument++, piece);
        return argument;
    }

    void launch(const cl::CommandQueue& queue, const cl::Kernel& target, std::size_t items, std::size_t group,
                cl::Event* done) const {
        queue.enqueueNDRangeKernel(target, {offsets[0], offsets[1], offsets[2]}, {items, 1, 1}, {group, 1, 1},
                                   nullptr, done);
    }

    void make_room(PhotonBuffer& buffer, std::size_t bytes) const {
        if (bytes <= buffer.capacity) return;
        // Freeing a buffer stalls an NVIDIA GPU, so it grows in few steps.
        const std::size_t most = PhotonMaps::buffer_bytes(spare_bytes());
        buffer.words = cl::Buffer();
        buffer.capacity = 0;
        const std::size_t size = std::max(bytes, std::min(std::bit_ceil(on_cpu() ? bytes : 4 * bytes), most));
        buffer.words = cl::Buffer(context, CL_MEM_READ_WRITE, size);
        buffer.capacity = size;
    }

    std::uint64_t spare_bytes() const {
        if (on_cpu()) return spare_host_bytes;
        return device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() - tables.bytes();
    }

    /// Has the flight's launch find its photon maps ready.
    void provide_photons(Flight& flight, const LaunchPhotons& photons) {
        flight.photon_count = photons.count();
        flight.photons = nothing;
        if (!photons.buffer) return;
        PhotonBuffer& buffer = photon_buffers[*photons.buffer];
        const cl::CommandQueue& queue = flight.queue;
        if (photons.maps.empty()) {
            flight.photons = buffer.words;
            // The other queue may still be tracing them.
            const std::vector traced{buffer.traced};
            if (!on_cpu()) queue.enqueueBarrierWithWaitList(&traced);
            return;
        }
        make_room(buffer, photons.bytes());
        flight.photons = buffer.words;
        grow(buffer.maps, 2 * sizeof(kernel::Block));
        buffer.maps->upload(queue, std::as_bytes(std::span(photons.maps)));
        queue.enqueueFillBuffer(buffer.words, cl_uint4{}, 0, photons.bytes());
        cl::Kernel& photon_kernel = programs.back().trace_photons;
        cl_uint argument = set_world(photon_kernel, flight);
        photon_kernel.setArg(argument++, buffer.maps->buffer());
        photon_kernel.setArg(argument++, static_cast<cl_uint>(photons.maps.size()));
        photon_kernel.setArg(argument++, flight.learned);
        photon_kernel.setArg(argument++, buffer.words);
        const std::size_t group =
            on_cpu() ? flight.shape.work_group : std::min<int>(flight.shape.work_group, kernel::PHOTON_GRAIN);
        const std::size_t items = on_cpu() ? flight.shape.items() : photons.count() / group * group;
        launch(queue, photon_kernel, items, group, &buffer.traced);
        queue.enqueueCopyBuffer(buffer.words, flight.results->buffer(), sizeof(kernel::uint),
                                offsetof(kernel::Tally, photons), sizeof(kernel::uint));
    }

    void enqueue(const Flight& flight, cl::Event* done = nullptr) {
        cl::Kernel& kernel = programs.back().render;
        cl_uint argument = set_world(kernel, flight);
        kernel.setArg(argument++, flight.blocks->buffer());
        kernel.setArg(argument++, static_cast<cl_uint>(flight.block_count));
        kernel.setArg(argument++, flight.results->buffer());
        kernel.setArg(argument++, static_cast<cl_uint>(flight.slots));
        kernel.setArg(argument++, flight.learned);
        kernel.setArg(argument++, flight.counters > 0 ? flight.training->buffer() : nothing);
        kernel.setArg(argument++, flight.paused_jobs);
        kernel.setArg(argument++, step_budget(description));
        kernel.setArg(argument++, flight.photons);
        if (pools_paths) {
            kernel.setArg(argument++, flight.pools);
            kernel.setArg(argument++, static_cast<cl_uint>(flight.paths_per_item));
            kernel.setArg(argument++, cl::Local(kernel::POOL_LOCAL_BYTES));
        }
        launch(flight.queue, kernel, flight.shape.items(), flight.shape.work_group, done);
        flight.queue.flush();
    }

    void enqueue_and_read(Flight& flight) {
        enqueue(flight);
        const cl::CommandQueue& queue = flight.queue;
        if (flight.counters > 0)
            queue.enqueueReadBuffer(flight.training->buffer(), CL_FALSE, 0, flight.counter_bytes(),
                                    flight.training->host());
        queue.enqueueReadBuffer(flight.results->buffer(), CL_FALSE, 0, result_bytes(flight.slots),
                                flight.results->host(), nullptr, &flight.read);
        queue.flush();
    }

    void await(const cl::Event& event) const {
        // NVIDIA's blocking calls spin a whole core. A short launch may be all that its device has to do, so
        // it is watched more closely.
        using namespace std::chrono_literals;
        const auto soon = std::chrono::steady_clock::now() + 8ms;
        for (cl_int status = CL_QUEUED; !on_cpu() && status != CL_COMPLETE;) {
            status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
            if (status < CL_COMPLETE) throw cl::Error(status, "a launch");
            if (status > CL_COMPLETE)
                std::this_thread::sleep_for(std::chrono::steady_clock::now() < soon ? 40us : 200us);
        }
        // Only a wait makes the results visible: Intel's driver flushes its caches there.
        event.wait();
    }
};

DeviceContext::DeviceContext(const Device& device, DeviceHandle handle)
    : cl_(with_readable_errors([&] { return std::make_unique<Objects>(device, cl::Device(handle, true)); })) {
}

DeviceContext::~DeviceContext() {
    // After a failure, commands may still be using the host's memory.
    clFinish(cl_->first());
    clFinish(cl_->second());
}

std::unique_ptr<KernelRunner> OpenClBackend::open(const Device& device, DeviceHandle handle) const {
    return std::make_unique<DeviceContext>(device, handle);
}

std::string DeviceContext::load_program(const ProgramKind& kind, const std::function<void()>& on_compiling) {
    const ProgramRecipe recipe = program_recipe(cl_->description, kind);
    load_recipe(recipe, on_compiling);
    return recipe.cache_name();
}

void DeviceContext::load_recipe(const ProgramRecipe& recipe, const std::function<void()>& on_compiling) {
    cl_->channels = recipe.features.channels;
    cl_->pools_paths = recipe.pools_paths;
    cl_->offsets = recipe.offsets;
    if (!recipe.pools_paths) cl_->free_pools();
    std::list<LoadedProgram>& programs = cl_->programs;
    const std::string name = recipe.cache_name();
    if (const auto kept = std::ranges::find(programs, name, &LoadedProgram::name); kept != programs.end()) {
        programs.splice(programs.end(), programs, kept);
        return;
    }
    with_readable_errors([&] {
        const cl::Program program =
            build_program(cl_->context, cl_->description, cl_->device(), recipe, on_compiling);
        programs.push_back({name, cl::Kernel(program, "render"),
                            recipe.traces_photons ? cl::Kernel(program, "trace_photons") : cl::Kernel()});
    });
    if (programs.size() > programs_kept) programs.pop_front();
}

std::size_t DeviceContext::load_tables(const Tables& tables) {
    with_readable_errors([&] { cl_->tables.load(tables, cl_->description, cl_->first); });
    return cl_->tables.piece_rows();
}

void DeviceContext::reserve(std::size_t slots, std::size_t counters) {
    constexpr std::size_t usual_blocks = 16384;
    with_readable_errors([&] {
        for (Flight& flight : cl_->flights) {
            cl_->grow(flight.results, cl_->result_bytes(slots));
            cl_->grow(flight.blocks, usual_blocks * sizeof(kernel::Block));
            if (counters > 0) cl_->grow(flight.training, counters * sizeof(std::uint64_t));
        }
    });
}

void DeviceContext::start(const kernel::KernelData& data, std::span<const kernel::Block> blocks,
                          LaunchShape shape, const LaunchLearning& learning) {
    with_readable_errors([&] {
        Flight& flight = cl_->flights[cl_->launched % cl_->flights.size()];
        flight.block_count = blocks.size();
        flight.slots = std::ranges::max(blocks, {}, &kernel::Block::slot).slot + 1;
        cl_->grow(flight.results, cl_->result_bytes(flight.slots));
        cl_->grow(flight.blocks, std::bit_ceil(blocks.size()) * sizeof(kernel::Block));
        flight.data = data;
        flight.shape = shape;
        flight.queue = shape.overlaps && cl_->launched % 2 == 1 ? cl_->second : cl_->first;
        flight.blocks->upload(flight.queue, std::as_bytes(blocks));
        flight.learned = learning.table && !learning.table->rows.empty()
                             ? cl_->learned.buffer_of(learning.table)
                             : cl_->nothing;
        flight.counters = learning.trains ? learning.table->counters : 0;
        if (flight.counters > 0) cl_->grow(flight.training, flight.counter_bytes());
        cl_->clear(flight);
        cl_->provide_photons(flight, learning.photons);
        cl_->enqueue_and_read(flight);
        ++cl_->launched;
    });
}

LaunchResult DeviceContext::await(std::size_t index) {
    const Flight& flight = cl_->flights[index];
    with_readable_errors([&] { cl_->await(flight.read); });
    LaunchResult result = read_results(flight.results->host(), flight.slots, cl_->channels);
    result.blocks = {reinterpret_cast<const kernel::Block*>(flight.blocks->host()), flight.block_count};
    result.photon_count = flight.photon_count;
    if (flight.counters > 0)
        result.counters = {reinterpret_cast<const std::uint64_t*>(flight.training->host()), flight.counters};
    return result;
}

void DeviceContext::resume(std::size_t index) {
    Flight& flight = cl_->flights[index];
    with_readable_errors([&] {
        flight.queue.enqueueFillBuffer(flight.results->buffer(), cl_uint{}, offsetof(kernel::Tally, paused),
                                       sizeof(cl_uint));
        cl_->enqueue_and_read(flight);
    });
}

std::uint64_t DeviceContext::spare_bytes() const {
    return with_readable_errors([&] { return cl_->spare_bytes(); });
}

int DeviceContext::work_group_limit() const {
    return with_readable_errors([&] {
        const std::size_t limit = std::min(cl_->device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                           cl_->device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
        return static_cast<int>(cl_->on_cpu() ? std::min<std::size_t>(limit, cpu_work_group_limit) : limit);
    });
}

bool DeviceContext::can_launch(LaunchShape shape) {
    Flight& flight = cl_->flights.front();
    flight.block_count = flight.slots = flight.counters = 0;
    flight.learned = flight.photons = cl_->nothing;
    flight.shape = shape;
    flight.queue = cl_->first;
    try {
        cl::Event done;
        cl_->clear(flight);
        cl_->enqueue(flight, &done);
        cl_->await(done);
        return true;
    } catch (const cl::Error& error) {
        const std::array too_big{CL_OUT_OF_RESOURCES, CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE};
        if (std::ranges::find(too_big, error.err()) != too_big.end()) return false;
        throw std::runtime_error(describe(error));
    }
}

}  // namespace equilux
