// Every file of the kernels, in order. A device compiles them joined into one text, and the host includes this.

#ifdef __OPENCL_VERSION__
#include "kernels/types.h"
#include "kernels/math/lanes.cl"
#include "kernels/math/approximations.cl"
#endif
#include "kernels/math/exact.cl"
#include "kernels/math/vectors.cl"
#include "kernels/math/single_lane.cl"
#include "kernels/geometry/world.cl"
#include "kernels/math/sampler.cl"
#include "kernels/geometry/spheres.cl"
#include "kernels/bsdf/textures.cl"
#include "kernels/geometry/triangles.cl"
#include "kernels/geometry/nodes.cl"
#include "kernels/geometry/bvh.cl"
#include "kernels/geometry/trace.cl"
#include "kernels/bsdf/lobes.cl"
#include "kernels/bsdf/sphere_materials.cl"
#include "kernels/geometry/triangle_interaction.cl"
#include "kernels/bsdf/microfacet.cl"
#include "kernels/light/sphere.cl"
#include "kernels/light/sky.cl"
#include "kernels/light/other_lights.cl"
#include "kernels/integrator/caustic_targets.cl"
#include "kernels/integrator/camera.cl"
#include "kernels/integrator/path.cl"
#include "kernels/integrator/integrator.cl"
#ifdef __OPENCL_VERSION__
#include "kernels/integrator/turns.cl"
#include "kernels/integrator/render.cl"
#endif
