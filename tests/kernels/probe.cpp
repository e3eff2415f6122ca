#include "tests/kernels/probe.hpp"

#include "engine/backends/opencl/api.hpp"
#include "engine/base/files.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {

struct Probe::Objects {
    PackedScene packed;
    int lanes;
    cl::Device device;
    cl::Context context{device};
    cl::CommandQueue queue{context, device};
    cl::Program program;

    template <typename real4>
    cl::Buffer upload(const real4& rows) {
        const auto bytes = std::as_bytes(std::span(rows.begin(), rows.end()));
        return {context, CL_MEM_COPY_HOST_PTR, bytes.size(), const_cast<std::byte*>(bytes.data())};
    }
};

Probe::Probe(const Build& build, const PackedScene& scene)
    : cl_(new Objects{scene, build.device.lanes, cl::Device(build.device.handle, true)}) {
    const ProgramRecipe recipe = build.recipe(cl_->packed.features);
    std::string source = without_kernels(recipe.source);
    for (const std::string name : {"probes.cl", "mesh_probes.cl"}) {
        if (name == "mesh_probes.cl" && !scene.features.triangles) continue;
        source += "\n#line 1 \"" + name + "\"\n" + read_file(source_folder() / "tests/kernels" / name);
    }
    cl_->program = cl::Program(cl_->context, source);
    if (clBuildProgram(cl_->program(), 0, nullptr, recipe.options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
        throw std::runtime_error(cl_->program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl_->device));
    }
}

Probe::~Probe() = default;

void Probe::load(const PackedScene& scene) {
    if (scene.features != cl_->packed.features) throw std::runtime_error("the scene has other features");
    cl_->packed = scene;
}

std::vector<Quad> Probe::run(const char* name, std::array<Quad, 2> settings, std::span<const Quad> inputs) {
    return with_readable_errors([&] {
        std::vector<cl::Buffer> buffers;
        for (const auto* table : cl_->packed.tables->all()) buffers.push_back(cl_->upload(*table));
        buffers.push_back(cl_->upload(settings));
        buffers.push_back(cl_->upload(inputs));
        cl::Kernel kernel(cl_->program, name);
        kernel.setArg(0, cl_->packed.data);
        for (cl_uint i = 0; i < buffers.size(); ++i) kernel.setArg(i + 1, buffers[i]);
        const std::size_t group = cl_->lanes == 1 ? 32 : 1;
        cl_->queue.enqueueNDRangeKernel(kernel, cl::NullRange, inputs.size() / cl_->lanes, group);
        std::vector<Quad> results(inputs.size());
        cl_->queue.enqueueReadBuffer(buffers.back(), CL_TRUE, 0, inputs.size_bytes(), results.data());
        return results;
    });
}

}  // namespace equilux::test
