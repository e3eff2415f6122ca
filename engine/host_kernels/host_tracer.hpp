#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "engine/film/learning_record.hpp"
#include "engine/host_kernels/ray_hits.hpp"
#include "engine/pack/packed_scene.hpp"

namespace equilux {

struct HostSample {
    std::array<std::uint64_t, kernel::ALL_CHANNELS> values{};  ///< As the sums hold them.
    std::uint32_t steps = 0;                                   ///< Through the BVH.
    int segments = 0;
    std::array<float, 3> last_direction{};
};

/// The block's first sample of the pixel at (column, row) in it, traced in exact arithmetic by the kernels'
/// source as the host's C++ compiler built it: an answer that owes nothing to any OpenCL runtime.
HostSample trace_on_host(const PackedScene& scene, const kernel::KernelData& data, const kernel::Block& block,
                         int column, int row, const LearnedTable* learned = nullptr);

/// A rectangle of the picture, in fractions of its size.
struct PictureArea {
    float left = 0, bottom = 0, width = 0, height = 0;
};

struct CameraRay {
    Vec3 origin, direction;  ///< In the scene's space. The direction is zero where the lens lets no light in.
    RayHits hits;
};

/// A camera ray and what it meets, by the same code in plain IEEE arithmetic. `sample` chooses its place in
/// the area, on the lens and in the shutter's interval, the same for every area. Without one it is in the
/// middle of the interval.
CameraRay trace_camera_ray(const PackedScene& scene, const kernel::KernelData& data, PictureArea area,
                           std::optional<std::uint32_t> sample);

}  // namespace equilux
