#pragma once

// The steps of pack_scene(), in their order. Each fills in its tables, and its part of the view and features.

#include "engine/pack/bvh.hpp"
#include "engine/pack/light_tree.hpp"
#include "engine/pack/materials.hpp"
#include "engine/pack/packed_scene.hpp"
#include "engine/pack/pieces.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

/// The spheres that hold the eye or nearly touch it, for their size.
std::vector<std::uint32_t> find_walls(const Scene& scene);

/// Walls, then lights, then the rest, and last those with surfaces, which are always in the BVH.
std::vector<const Sphere*> sphere_packing_order(const Scene& scene, const std::vector<std::uint32_t>& walls);

/// Returns those that belong in the BVH.
std::vector<Subtree> pack_spheres(const Scene& scene, PackedImages& images, PackedScene& packed,
                                  Tables& tables);

/// The greatest value of any channel.
double brightest_texel(const EnvironmentMap& map);

/// The power of two that emission is divided by, to suit the film's fixed-point sums. `sky_peak` is the
/// environment's brightest texel, or 1 if it has no map.
int emission_exponent(const Scene& scene, const Bounds& models, double sky_peak, PackedImages& images);

/// Writes the running totals of `weights` from 0 to 1, or leaves zeros if all are zero. Returns their sum.
double write_totals(std::span<const double> weights, float* totals);

void pack_sky(const Environment& environment, PackedScene& packed, Tables& tables);
void pack_lamps(const Scene& scene, PackedImages& images, PackedScene& packed, Tables& tables);
/// The lamps, and the tables that choose among all the lights.
void pack_lights(const Scene& scene, PackedImages& images, PackedScene& packed, Tables& tables);
/// Four boxes that hold all that is clear to shadow rays.
void pack_clear_bounds(std::span<const Piece> pieces, PackedScene& packed, const Tables& tables);
void pack_caustic_targets(PackedScene& packed, const Tables& tables);

void pack_camera_steps(const Motion& motion, PackedScene& packed, Tables& tables);
/// After the camera's steps.
void pack_sensor(const Sensor& sensor, PackedScene& packed, Tables& tables);
/// It needs the lights packed.
void pack_limits(const Scene& scene, PackedScene& packed);
bool may_trace_photons(const PathLimits& limits);

/// All that depends on the camera, the depth and the lighting model.
void pack_camera_and_limits(const Scene& scene, PackedScene& packed);

// What each kind of light gives to the light tree.

/// Those that give no light are left out, so they are never sampled.
void bound_emissive_triangles(PackedScene& packed, Tables& tables, std::vector<LightBounds>& lights);
void bound_lamps(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights);
void bound_sky_regions(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights);

}  // namespace equilux
