#pragma once

// Runs shader nodes at one point of a level surface whose normal is z, and measures their lobes.

#include <string>
#include <vector>

#include "engine/graph/machine.hpp"
#include "tests/kernels/chi_square.hpp"

namespace equilux::test {

inline constexpr Vec3 surface_up{0, 0, 1};

inline kernel::float4 to_row(Vec3 a) {
    return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z), 0};
}

inline Vec3 from_row(kernel::float4 a) {
    return {a.x, a.y, a.z};
}

/// A direction with this z, in no plane of the axes unless `turn` says so.
Vec3 direction_at(double cosine, double turn = 0.1);

/// Closures with no node run yet.
kernel::Closures point_seen_from(Vec3 outgoing);

/// Runs shaders such as "glossy distribution=ggx colour=1,0.5,0 roughness=0.3", with " + " between them.
kernel::Closures shaded(const std::string& shaders, kernel::Closures point);

inline kernel::Closures shaded(const std::string& shaders, double cosine = 1) {
    return shaded(shaders, point_seen_from(direction_at(cosine)));
}

inline kernel::LobesValue lobes_at(const kernel::Closures& closures, Vec3 direction) {
    return evaluate_lobes(&closures, to_row(direction));
}

/// Tests what `sampled` draws against `scale` times the pdf of `evaluated`.
Fit sampling_fit(const kernel::Closures& sampled, const kernel::Closures& evaluated, double scale = 1);

/// The mean weight of its samples, which is what it shows in a white furnace.
Vec3 sampled_albedo(const kernel::Closures& closures, int samples = 4096);

/// The integral of its value over all directions.
Vec3 integrated_albedo(const kernel::Closures& closures);

/// The largest relative change in the BSDF when the two directions are swapped.
double reciprocity_error(const std::string& shaders);

}  // namespace equilux::test
