#pragma once

#include "engine/backends/opencl/program.hpp"
#include "engine/device/kernel_runner.hpp"

namespace equilux {

/// One OpenCL device's context, program and buffers.
class DeviceContext final : public KernelRunner {
public:
    /// `handle` is the device, or a sub-device of it.
    DeviceContext(const Device& device, DeviceHandle handle);
    ~DeviceContext() override;

    std::string load_program(const ProgramKind& kind, const std::function<void()>& on_compiling) override;
    void load_recipe(const ProgramRecipe& recipe, const std::function<void()>& on_compiling = [] {});
    std::size_t load_tables(const Tables& tables) override;
    void reserve(std::size_t slots, std::size_t counters) override;
    std::uint64_t spare_bytes() const override;
    int work_group_limit() const override;
    bool can_launch(LaunchShape shape) override;

private:
    void start(const kernel::KernelData& data, std::span<const kernel::Block> blocks, LaunchShape shape,
               const LaunchLearning& learning) override;
    LaunchResult await(std::size_t index) override;
    void resume(std::size_t index) override;

    struct Objects;
    std::unique_ptr<Objects> cl_;
};

}  // namespace equilux
