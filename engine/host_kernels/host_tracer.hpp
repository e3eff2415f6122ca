#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/film/learning_record.hpp"
#include "engine/host_kernels/ray_hits.hpp"
#include "engine/pack/packed_scene.hpp"
#include "kernels/photon/layout.h"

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
                         int column, int row, const LearnedTable* learned = nullptr,
                         std::span<const kernel::uint> photons = {});

/// The buffer of photons that a device would trace for the block, which must be its first.
std::vector<kernel::uint> trace_photons_on_host(const PackedScene& scene, const kernel::KernelData& data,
                                                const kernel::Block& block, const LearnedTable& learned);

/// A point where a photon may start.
struct PhotonStart {
    Vec3 position;
    double area = 0;  ///< One over its pdf, within the aim.
    bool is_strong = false;
    double seen_size = 0, whole_size = 0;  ///< See view_size() in kernels/photon/map.cl.
    double irradiance = 0, radiance = 0;   ///< By one sample of a light, as if nothing were in the way.
};

/// The point for these uniform numbers. `light` is any random bits, or 0 if the irradiance is not needed.
PhotonStart photon_start(const PackedScene& scene, const kernel::ViewCone& view, const kernel::Aim& aim,
                         Float3 place, std::uint32_t light = 0);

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

/// How much gets through, as far as `reach`, in a direction drawn by the cosine from what such a ray meets.
/// `salt` makes the directions of one area unlike another's.
float trace_occlusion(const PackedScene& scene, const kernel::KernelData& data, PictureArea area,
                      std::uint32_t sample, std::uint32_t salt, float reach);

}  // namespace equilux
